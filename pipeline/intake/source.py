"""What a person sent, once it has been read."""

from dataclasses import dataclass, field

from pipeline.i18n import Text


@dataclass(frozen=True)
class Source:
    """One torrent. It has at least one hash, and a magnet link, a .torrent file or both."""

    v1: str | None  # 40 lower-case hex digits
    v2: str | None  # 64 lower-case hex digits
    name: str | None
    # These two list the trackers, whose addresses hold passkeys.
    magnet: str | None = field(repr=False)
    data: bytes | None = field(repr=False)
    context: str
    files: tuple[tuple[str, int], ...] = ()  # (path, size), known only from a .torrent
    private: bool | None = None


@dataclass(frozen=True)
class Submission:
    """Each torrent once, in order of appearance, and the reason for each thing not taken."""

    sources: list[Source]
    rejected: list[Text]
