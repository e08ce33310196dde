"""The streams broker beside Dramatiq's stock one, as lines of the table."""

from tests.bench import broker
from tests.bench.table.figures import Figure


def measure():
    found = broker.measure(samples=9, idle_seconds=1)
    latency, rate = (
        (found[key]["streams"], found[key]["stock"])
        for key in ("latency_p50_ms", "messages_per_second")
    )
    return [
        Figure("Enqueue to actor start, p50", "ms", *latency, at_most=broker.MAX_LATENCY_RATIO),
        Figure("No-op messages", "/s", *rate, at_least=broker.MIN_THROUGHPUT_RATIO),
    ]
