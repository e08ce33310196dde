"""How arranging grows with a pack and with the library: python -m tests.bench.library"""

import os
import tempfile
import timeit
from pathlib import Path

from tests.unit.library.shelf import FILM, SHOW, Shelf, episode, video

FOLDERS, FILES_EACH = 4_000, 5


def best(action):
    return min(timeit.repeat(action, number=1, repeat=3))


def pack(top, files):
    episodes = [episode(n % 100 + 1, season=n // 100 + 1) for n in range(files)]
    return best(Shelf(top).download(SHOW, *episodes).arrange)


def main():
    with tempfile.TemporaryDirectory() as folder:
        top = Path(folder)
        small, large = pack(top / "small", 1_000), pack(top / "large", 10_000)
        print(f"1,000 files: {small:.2f} s; ten times the files: {large / small:.1f}x")

        shelf = Shelf(top / "full")
        shelf.has(*(f"movies/Film {n}/{m}.mkv" for n in range(FOLDERS) for m in range(FILES_EACH)))
        download = shelf.download(FILM, video())
        walk = best(lambda: list(os.walk(shelf.home)))
        alone = best(download.arrange)
        os.link(download.folder / "film.mkv", top / "cross-seed.mkv")
        linked = best(download.arrange)
        print(f"os.walk over {FOLDERS * FILES_EACH:,} files: {walk:.3f} s")
        print(f"a film: {alone / walk:.1f}x; with a hardlink to look for: {linked / walk:.1f}x")


if __name__ == "__main__":
    main()
