"""What recognition is given and what it returns. These are stored as JSON: only add to them."""

import datetime
from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, ConfigDict

from pipeline.i18n import Text

Kind = Literal["movie", "series"]


class _Value(BaseModel):
    model_config = ConfigDict(frozen=True)


class TorrentFile(_Value):
    path: str  # relative to the save path, with the torrent's top folder
    size: int
    wanted: bool = True  # False for "do not download": still evidence, never linked


class Release(_Value):
    """All that is known of a torrent before any outside service is asked."""

    name: str  # the magnet's `dn` or the .torrent's name; may be empty
    context: str
    files: tuple[TorrentFile, ...]


class Work(_Value):
    """One film or series: one folder of the library."""

    kind: Kind
    title: str
    year: int | None = None
    other_titles: tuple[str, ...] = ()  # Russian, original, alternative: to find its folder by
    tmdb_id: int | None = None


class Role(StrEnum):
    VIDEO = "video"  # a film, a part of one, or an episode
    SIDECAR = "sidecar"  # external audio or subtitles
    EXTRA = "extra"
    DISC = "disc"  # a file of a BDMV or VIDEO_TS tree


class Entry(_Value):
    """What one file is. A sidecar repeats the season, episodes, part and version of its video."""

    source: str  # TorrentFile.path
    work: int  # index into Plan.works
    role: Role
    season: int | None = None
    episodes: tuple[int, ...] = ()
    date: datetime.date | None = None
    part: int | None = None
    version: str = ""  # tells apart releases of one film inside this torrent
    quality: str = ""  # such as "2160p": the label if the library has the film already
    video: str = ""  # for a sidecar, the source of its video
    tokens: tuple[str, ...] = ()  # for a sidecar: label, flag, language, in that order
    name: str = ""  # for an extra, a disc file or an unnumbered episode: the name that it keeps


class Plan(_Value):
    """Each file is in `entries` or in `skipped`. With any `doubts`, it is only a proposal."""

    works: tuple[Work, ...] = ()
    entries: tuple[Entry, ...] = ()
    skipped: dict[str, Text] = {}
    reasons: tuple[Text, ...] = ()  # why it reads the torrent so
    doubts: tuple[Text, ...] = ()  # why a person must decide
    warnings: tuple[Text, ...] = ()  # worth telling before the download ends, such as a fake
    candidates: tuple[Work, ...] = ()  # other readings for a person to pick from

    @property
    def sure(self) -> bool:
        return not self.doubts


class FileCorrection(_Value):
    """A person's word on one file. What is left unset stays as recognised."""

    skip: bool = False
    extra: bool = False
    season: int | None = None
    episodes: tuple[int, ...] | None = None
    title: str | None = None  # for one film of a collection
    year: int | None = None
    replace: bool = False


class Correction(_Value):
    """A person's word on a torrent. It outranks every name."""

    kind: Kind | None = None
    title: str | None = None
    year: int | None = None
    season: int | None = None
    tmdb_id: int | None = None
    hint: str = ""  # free text, such as "it's season 2" or "Солярис 1972"
    files: dict[str, FileCorrection] = {}
    replace: bool = False  # put aside whatever is in the way in the library
    keep: bool = False  # keep the torrent without shelving it

    def without_replace(self) -> "Correction":
        files = {
            path: one.model_copy(update={"replace": False}) for path, one in self.files.items()
        }
        told = {path: one for path, one in files.items() if one != FileCorrection()}
        return self.model_copy(update={"replace": False, "files": told})
