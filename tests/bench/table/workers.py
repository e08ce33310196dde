"""One worker and then two, with a namer that takes half a second, counting what is done twice."""

from tests.bench.table.calling import milliseconds, new_magnet, to_api, until_all
from tests.bench.table.figures import Figure
from tests.rig.deployment import Deployment
from tests.rig.processes import Process
from tests.rig.waiting import wait_for
from tests.standins.llm import LlmStandIn
from tests.standins.webhook import WebhookStandIn

WARM_UP, MAGNETS = 24, 80
NAMER_SECONDS = 0.5

# qBittorrent keeps no trace of a repeated Add, so the worker prints a line for each.
COUNTING = """
import os
from pipeline.actors.__main__ import main
from pipeline.clients.qbittorrent import QBittorrent

add = QBittorrent.add
QBittorrent.add = lambda *given, **named: os.write(1, b"<Add>") and add(*given, **named)
main()
"""


def measure():
    (one, _), (two, repeats) = _run(workers=1), _run(workers=2)
    return [
        Figure("Adds with a slow namer, two workers (one)", "/s", two, one, at_least=1.5),
        *(Figure(f"  {what} beyond one each", "", n, at_most=0, at_least=0) for what, n in repeats),
    ]


def _run(workers):
    with LlmStandIn(delay=NAMER_SECONDS) as llm, WebhookStandIn() as hook, Deployment() as site:
        site.stack.configure(
            llm={"base_url": llm.url, "model": "stand-in"},
            notify={"webhook_url": hook.url},
            worker={"poll_interval": "1s", "magnet_timeout": "1s"},
        )
        running = [site.enter_context(Process(site.stack, "-c", COUNTING)) for _ in range(workers)]
        api = to_api(site.web().url)
        wait_for(lambda: all("working" in worker.output for worker in running), "the workers")
        total = 0

        def send(count):
            nonlocal total
            total += count
            api.submit("\n".join(new_magnet()[1] for _ in range(count)))
            wait_for(lambda: _steps(site, "downloading") >= total, "the adds", 120)

        send(WARM_UP)
        rate = MAGNETS / milliseconds(send, MAGNETS) * 1000
        until_all(site, "failed", total)
        wait_for(lambda: len(hook.events) >= total, "the notifications")
        site.stack.ticks(2)
        done = {
            "calls of the namer": len(llm.requests),
            "Adds": sum(worker.output.count("<Add>") for worker in running),
            "transitions": _steps(site, "downloading") + _steps(site, "failed") - total,
            "webhook calls": len(hook.events),
        }
    return rate, [(what, count - total) for what, count in done.items()]


def _steps(site, state):
    query = "SELECT count(*) FROM history WHERE to_state = %s"
    return site.stack.store.database.column(query, [state])[0]
