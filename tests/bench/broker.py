"""The streams broker beside Dramatiq's stock Redis broker, on one Redis, in one run.

    python -m tests.bench.broker

Each has one Worker of eight threads in this process, and no middleware. A run takes 90 seconds.
"""

import json
import queue
import random
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager

import dramatiq
from dramatiq.brokers.redis import RedisBroker

from pipeline.broker import StreamsBroker, connect
from tests.rig.redis import Redis

BROKERS = {
    "streams": lambda client: StreamsBroker(client, middleware=[]),
    "stock": lambda client: RedisBroker(client=client, middleware=[]),
}
MAX_LATENCY_RATIO = 1 / 100
MIN_THROUGHPUT_RATIO = 1.2


def measure(
    *, samples=15, messages=5000, rounds=3, idle_seconds=5.0
) -> dict[str, dict[str, float]]:
    """{figure: {"streams", "stock", "ratio"}}, where the ratio is streams over stock."""
    figures = {"latency_p50_ms": {}, "messages_per_second": {}, "idle_cpu_percent": {}}
    with Redis() as server:
        rates = {name: [] for name in BROKERS}
        for _ in range(rounds):  # in turns, so that other load on the machine hits both
            for name in BROKERS:
                rates[name].append(_throughput(server, name, messages))
        for name in BROKERS:
            figures["messages_per_second"][name] = statistics.median(rates[name])
            with _actor(server, name) as (actor, starts), _working(actor.broker):
                figures["latency_p50_ms"][name] = _latency(actor, starts, samples)
                figures["idle_cpu_percent"][name] = _idle_cpu(idle_seconds)
    return {key: {**row, "ratio": row["streams"] / row["stock"]} for key, row in figures.items()}


@contextmanager
def _actor(server, name):
    server.flush()
    starts = queue.SimpleQueue()
    with connect(server.url) as client:
        broker = BROKERS[name](client)

        @dramatiq.actor(broker=broker)
        def note_start():
            starts.put(time.perf_counter())

        yield note_start, starts
        broker.close()


@contextmanager
def _working(broker) -> Iterator[None]:
    worker = dramatiq.Worker(broker, worker_threads=8)
    worker.start()
    try:
        yield
    finally:
        worker.stop()


def _throughput(server, name, messages) -> float:
    with _actor(server, name) as (actor, starts):
        for _ in range(messages):
            actor.send()
        with _working(actor.broker):
            times = [starts.get(timeout=60) for _ in range(messages)]
    return messages / (max(times) - min(times))


def _latency(actor, starts, samples) -> float:
    pauses, waits = random.Random(1), []
    for _ in range(samples):
        time.sleep(pauses.uniform(1.5, 2.5))  # the stock broker's back-off reaches its ceiling
        sent = time.perf_counter()
        actor.send()
        waits.append(starts.get(timeout=60) - sent)
    return statistics.median(waits) * 1000


def _idle_cpu(seconds) -> float:
    time.sleep(2)
    before = time.process_time()
    time.sleep(seconds)
    return (time.process_time() - before) / seconds * 100


def main() -> int:
    figures = measure()
    print(f"{'':22}{'streams':>10}{'stock':>10}{'ratio':>10}")
    for key, row in figures.items():
        print(f"{key:22}{row['streams']:10.2f}{row['stock']:10.2f}{row['ratio']:10.4f}")
    met = {
        "latency": figures["latency_p50_ms"]["ratio"] <= MAX_LATENCY_RATIO,
        "throughput": figures["messages_per_second"]["ratio"] >= MIN_THROUGHPUT_RATIO,
    }
    print("targets met:", json.dumps(met))
    return 0 if all(met.values()) else 1


if __name__ == "__main__":
    raise SystemExit(main())
