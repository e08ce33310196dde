"""Whether the library still has what a journal says."""

import errno
import os
import stat
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from pipeline.library.model import Aside, Link


def is_present(link: Link) -> bool | None:
    """Whether the library has a file at the target; None when the disk cannot say.

    Any file counts: a film that its owner re-encoded under the same name is not missing.
    """
    try:
        return stat.S_ISREG(os.stat(link.target).st_mode)
    except OSError as error:
        return False if error.errno in (errno.ENOENT, errno.ENOTDIR) else None


class Replacements:
    """A file that a person chose to replace is not missing, though its name may be gone."""

    def __init__(self, links: Iterable[Link]) -> None:
        self._by_path: dict[Path, list[tuple[Aside, Link]]] = defaultdict(list)
        for link in links:
            for aside in link.asides:
                self._by_path[aside.path].append((aside, link))

    def cover(self, link: Link) -> bool:
        """Whether the library has the file that took this one's place, or its successor."""
        seen, waiting = {link}, [link]
        while waiting:
            for successor in set(self._successors(waiting.pop())) - seen:
                if is_present(successor):
                    return True
                seen.add(successor)
                waiting.append(successor)
        return False

    def _successors(self, link: Link) -> Iterable[Link]:
        for aside, successor in self._by_path.get(link.target, ()):
            if link.identity and link.identity.size == aside.identity.size:
                yield successor
        for folder in link.target.parents:  # a disc is put aside whole
            yield from (successor for _, successor in self._by_path.get(folder, ()))
