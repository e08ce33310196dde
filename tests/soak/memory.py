"""The resident memory of processes over time."""

import statistics
import threading
from collections import defaultdict
from itertools import pairwise

import psutil

MIB = 1024**2
STRETCHES = 8


class Meter:
    """`samples` has, for each process that it was told to `watch`, its MiB twice a second."""

    def __init__(self):
        self.samples = defaultdict(list)
        self._watched = {}
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._thread.join()

    def watch(self, name, pid):
        self._watched = self._watched | {name: psutil.Process(pid)}

    def sample(self):
        for name, process in self._watched.items():
            if process.is_running():
                self.samples[name].append(process.memory_info().rss / MIB)

    def _run(self):
        while not self._closing.wait(0.5):
            self.sample()


def steady_growth(samples):
    """MiB over the whole time, at the rate of the median stretch.

    A leak shows in most stretches. A parser that loads on first use shows in one.
    """
    marks = [samples[n * (len(samples) - 1) // STRETCHES] for n in range(STRETCHES + 1)]
    return STRETCHES * statistics.median(after - before for before, after in pairwise(marks))
