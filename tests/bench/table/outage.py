"""Submitting while the LLM hangs and qBittorrent is down, in turns with both of them well."""

import time

from tests.bench.table.calling import milliseconds, new_magnet, to_api, until_all
from tests.bench.table.figures import Figure, p50
from tests.rig.deployment import Deployment
from tests.rig.waiting import wait_for
from tests.standins.llm import LlmStandIn

ROUNDS, SAMPLES = 2, 100
PAUSE_SECONDS = 0.055  # a turn outlasts a tick, at which the scheduler re-sends the backlog
HUNG = 4


def measure():
    well, broken, sent = [], [], 0

    def submit(count):
        nonlocal sent
        sent += count
        for _ in range(count):
            time.sleep(PAUSE_SECONDS)
            yield milliseconds(api.submit, new_magnet()[1])

    with LlmStandIn() as llm, Deployment() as deployment:
        deployment.stack.configure(llm={"base_url": llm.url, "model": "stand-in"})
        deployment.worker()
        api = to_api(deployment.web().url)
        list(submit(10))
        for _ in range(ROUNDS):
            deployment.qb.start()
            llm.hang = False
            until_all(deployment, "downloading", sent)
            well += submit(SAMPLES)
            until_all(deployment, "downloading", sent)

            # The namer is asked only while qBittorrent answers, so it has to hang first.
            llm.hang, hung = True, len(llm.requests) + HUNG
            list(submit(HUNG))
            wait_for(lambda hung=hung: len(llm.requests) >= hung, "the namer to hang")
            deployment.qb.stop()
            broken += submit(SAMPLES)
    work = "The same, LLM hanging and qBittorrent down, p50"
    return [Figure(work, "ms", p50(broken), p50(well), at_most=1.2)]
