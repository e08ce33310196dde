"""Run benchmarks by name; with none, those of the table in docs/performance.md.

Exits 1 if a target is missed. Arguments after the names go to a benchmark that takes its own.
"""

import itertools
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tests.bench.table import TABLE, measure
from tests.bench.table.figures import HEADING

OTHERS = sorted(path.stem for path in Path(__file__).parent.glob("[a-z]*.py"))
USAGE = f"""usage: ./run bench [NAME ...] [ARGUMENT ...]

{__doc__}
The table:  {" ".join(TABLE)}
Others:     {" ".join(OTHERS)}"""


def main(words) -> int:
    names = list(itertools.takewhile([*TABLE, *OTHERS].__contains__, words))
    arguments = words[len(names) :]
    if arguments and not (names and names[-1] in OTHERS):
        print(USAGE)
        return 0 if arguments[0] in ("-h", "--help") else 2
    names, missed, began = names or TABLE, False, time.monotonic()
    if rows := [name for name in names if name in TABLE]:
        print(HEADING, flush=True)
        # A process each, so that none inherits another's libraries, threads or garbage.
        with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
            for name in rows:
                for figure in fresh.submit(measure, name).result():
                    print(figure, flush=True)
                    missed |= not figure.met
        print(f"{'A target was missed' if missed else 'Met'}, in {time.monotonic() - began:.0f} s")
    for name in names:
        if name in OTHERS:
            own = arguments if name == names[-1] else []
            missed |= subprocess.call([sys.executable, "-m", f"tests.bench.{name}", *own]) != 0
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
