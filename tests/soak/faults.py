"""The faults. Each returns when what it broke is running again."""

import random
import time
from concurrent.futures import ThreadPoolExecutor

WEIGHTS = {
    "kill_worker": 6,
    "kill_api": 3,
    "flush_redis": 3,
    "restart_redis": 2,
    "restart_postgres": 2,
    "crash_postgres": 2,
    "restart_qbittorrent": 2,
    "drop_webhook": 1,
    "crash_all": 1,
}
LONGEST_OUTAGE_SECONDS = 1.5  # on top of the time that it takes to stop and to start


def draw_faults(chance: random.Random, count: int) -> list[str]:
    """A run of nine or more has every kind."""
    faults = [*WEIGHTS, *chance.choices(list(WEIGHTS), list(WEIGHTS.values()), k=count)][:count]
    chance.shuffle(faults)
    return faults


class Faults:
    """Processes in `spared` are not killed: only one that lives long can show a leak."""

    def __init__(self, deployment, webs, workers, webhook, chance):
        self.spared = []
        self.died = []  # the output of processes that ended though nobody killed them
        self._servers = deployment
        self._webs, self._workers, self._webhook = webs, workers, webhook
        self._chance = chance

    def kill_worker(self):
        self._break(processes=self._some(self._workers))

    def kill_api(self):
        self._break(processes=self._some(self._webs))

    def flush_redis(self):
        self._servers.redis.flush()

    def restart_redis(self):
        self._break(self._servers.redis)

    def restart_postgres(self):
        self._break(self._servers.postgres, kill=False)

    def crash_postgres(self):
        self._break(self._servers.postgres)

    def restart_qbittorrent(self):
        """Not with -9, after which qBittorrent itself forgets its latest torrents and stops."""
        self._break(self._servers.qb, kill=False)

    def drop_webhook(self):
        self._webhook.stop()
        self._stay_down()
        self._webhook.start()

    def crash_all(self):
        processes = [each for each in self._webs + self._workers if each not in self.spared]
        self._break(self._servers.postgres, self._servers.redis, processes=processes)

    def note_deaths(self):
        for each in self._webs + self._workers:
            if (status := each.process.poll()) is not None:
                self.died.append(f"a process ended by itself with {status}: {each.output[-500:]}")
                each.start()

    def _some(self, processes):
        open_to_it = [each for each in processes if each not in self.spared]
        return self._chance.sample(open_to_it, self._chance.randint(1, len(open_to_it)))

    def _break(self, *servers, processes=(), kill=True):
        self.note_deaths()
        for each in (*processes, *servers):
            each.stop(kill=kill)
        self._stay_down()
        for server in servers:
            server.start()
        with ThreadPoolExecutor() as together:
            list(together.map(lambda process: process.start(), processes))

    def _stay_down(self):
        time.sleep(self._chance.uniform(0, LONGEST_OUTAGE_SECONDS))
