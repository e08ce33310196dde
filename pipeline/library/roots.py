"""The library's root folders, and the marker that tells an empty one from an unmounted one."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pipeline.library.model import Unmounted

MARKER = ".magshelf"


@dataclass(frozen=True)
class Library:
    movies: Path
    series: Path
    mode: Literal["hardlink", "copy"] = "hardlink"

    @property
    def roots(self) -> tuple[Path, ...]:
        return tuple(dict.fromkeys((self.movies, self.series)))


def mark(root: Path) -> None:
    """Create `root` and its marker. Done once only: later, a missing marker means unmounted."""
    root.mkdir(parents=True, exist_ok=True)
    if not is_mounted(root):
        (root / MARKER).write_text("Keep this file: it tells Magshelf that the disk is mounted.\n")


def is_mounted(root: Path) -> bool:
    return os.path.isfile(root / MARKER)


def require_mounted(roots: Iterable[Path]) -> None:
    for root in dict.fromkeys(roots):
        if not is_mounted(root):
            raise Unmounted(root)
