"""A download as its row has it."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pipeline.i18n import Text
from pipeline.lifecycle.states import ErrorCode, State

Origin = Literal["api", "web", "telegram", "adopted"]

ID_LENGTH = 40  # qBittorrent cuts a v2 hash to this
SHORT_HASH_LENGTH = 12

_FROM_THE_LINK = re.compile(r"(?:Size|Keywords|Trackers|Name): ")


def hash_keys(v1: str | None, v2: str | None) -> list[str]:
    """The ids that qBittorrent may list a torrent under, the lasting one first."""
    return [digest[:ID_LENGTH] for digest in (v2, v1) if digest]


def short_hash(v1: str | None, v2: str | None) -> str:
    return (v1 or v2 or "")[:SHORT_HASH_LENGTH]


def senders_words(context: str) -> str:
    """A context without the lines that tell of the link itself."""
    return "\n".join(line for line in context.split("\n") if not _FROM_THE_LINK.match(line))


def sent_again(earlier: str, later: str) -> str:
    """The `later` context, after whatever it does not repeat of the `earlier`."""
    lines = later.split("\n")
    return "\n".join([*(line for line in earlier.split("\n") if line not in lines), later]).strip()


@dataclass(frozen=True, slots=True)
class Download:
    """The columns are explained in the migrations. The magnet is not here: it holds passkeys.

    Notifications store one as JSON, so a new field needs a default.
    """

    id: int
    state: str
    version: int
    owner: bool
    infohash_v1: str | None
    infohash_v2: str | None
    folder: str
    source_name: str | None
    chosen_name: str | None
    display_name: str
    recognised_title: str
    context: str
    origin: str
    author: int | None
    private: bool | None
    error_code: str | None
    error: Text | None
    owes: list[str]
    add_sent_at: datetime | None
    added_on: int | None
    save_path: str | None
    has_files: bool
    torrent_gone: bool
    idle_seconds: float
    bytes_done: int
    created_at: datetime
    updated_at: datetime

    @property
    def keys(self) -> list[str]:
        return hash_keys(self.infohash_v1, self.infohash_v2)

    @property
    def holds_torrent(self) -> bool:
        """Whether, as far as we know, its torrent is in qBittorrent and is its own to delete."""
        lost = self.state == State.ORPHANED or self.error_code == ErrorCode.TORRENT_MISSING
        return self.owner and not self.torrent_gone and not lost

    @property
    def title(self) -> str:
        return (
            self.display_name
            or self.recognised_title
            or self.source_name
            or short_hash(self.infohash_v1, self.infohash_v2)
        )
