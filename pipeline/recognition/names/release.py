"""Our own rules for a release name: `Title.2015.1080p.BluRay`, `[Group] Title - 07`."""

import re
from dataclasses import dataclass
from enum import IntEnum

from pipeline.recognition.names import bare
from pipeline.recognition.names.numbering import Mark, find_date, find_numbering
from pipeline.recognition.names.parsed import Kind, ParsedName
from pipeline.recognition.names.titles import read_titles, strip_prefixes
from pipeline.recognition.names.words import (
    END,
    EXTENSION,
    SAYS_ANIME,
    SAYS_SERIES,
    START,
    TAG,
    YEAR,
)


class Basis(IntEnum):
    """What a reading rests on, weakest first."""

    WORDS = 0  # no year and no numbering
    FREE_NUMBER = 1  # a number among the words, taken for an episode
    IRREGULAR = 2  # a year or numbering, in an uncommon layout
    CONVENTION = 3  # a plain title, then a year or numbering


@dataclass(frozen=True)
class Reading:
    parsed: ParsedName
    basis: Basis
    tagged: bool = False  # has technical tags, as a release does and a folder of one's own does not
    numbered_first: bool = False  # `S01E02 Pilot`: any words are the episode's, not the show's


_YEAR = re.compile(rf"{START}({YEAR})(?: ?[-–] ?(?:{YEAR}|\d\d(?=[\])])))?{END}")
_ASIDE = re.compile(r"[\[{]|--(?=\w)|-[xf]\d\d-|(?i:[ .]complete[ .].{0,20}collection)")
_BRACKETS = re.compile(r"\[[^\[\]]*\]|\([^()]*\)")
_INDEX = re.compile(r"0[1-9](?:\. ?| - )(?=[^\W\d])")
_DASH = re.compile(r"[ ._]-[ ._]")
_PLAIN_TITLE = re.compile(r"(?:[^\W_]|[ .'’,:!?&]|(?<! )-)+")
_TWO_REELS = re.compile(r"(?i)[12] ?of ?2")
_NUMBERED_PART = re.compile(r"(?i)episode|эпизод")
_ABSOLUTE = re.compile(r"[ ._](?:-[ ._]\d{2,4}(?:-\d{2,4})?|\d{3}-\d{3}|0\d\d?)[ ._(\[-]*$")


def _find_year(text: str, stop: int, taken: list[Mark]) -> re.Match[str] | None:
    """The year of release, as against a year that is or ends the title."""
    years = [
        found
        for found in _YEAR.finditer(text)
        if found.start()
        and not any(mark.start <= found.start() < mark.end for mark in taken)
        and not TAG.match(text, found.start())
        and not re.search(
            r"(?i)(?:bt\.|\d ?[x*] ?)$", text[max(0, found.start() - 4) : found.start()]
        )
    ]
    early = [found for found in years if found.start() < stop]
    bracketed = [found for found in early if text[found.start() - 1] in "(["]
    if bracketed or not early:
        return next(iter(bracketed or years), None)
    return early[-1]


def _first_tag(text: str, marks: list[Mark]) -> int | None:
    """A short tag that opens the name, as in `4K Club`, is a word of the title."""
    for tag in TAG.finditer(text):
        if any(mark.start <= tag.start() < mark.end for mark in marks):
            continue
        if tag.start() or len(tag[0]) > 3:
            return tag.start()
    return None


def read_release(name: str, *, in_season: bool = False) -> Reading:
    """`in_season` says that the name is of a file in a season's folder."""
    stem = EXTENSION.sub("", name).strip()
    text, fansub = strip_prefixes(stem)
    anime = fansub or bool(SAYS_ANIME.search(stem))
    dated = find_date(text)
    taken = [dated[0]] if dated else []
    undated = (
        text[: taken[0].start].ljust(taken[0].end, "|") + text[taken[0].end :] if dated else text
    )
    marks = find_numbering(undated, anime=anime)
    tag = _first_tag(text, marks)
    stop = min([len(text) if tag is None else tag, *(m.start for m in marks + taken if m.start)])
    year = _find_year(text, stop, marks + taken)
    if len(marks) == 1 and _is_numbered_film(text, marks[0], year):
        marks = []
        stop = len(text) if tag is None else tag
    basis = Basis.CONVENTION if marks or year or dated else Basis.WORDS

    seasons = next((mark.seasons for mark in marks if mark.seasons), ())
    episodes = next((mark.episodes for mark in marks if mark.episodes), ())
    if not episodes:
        number, free = _bare_number(undated, marks, stop, year, anime, in_season, bool(dated))
        if not number and not marks and not year and (in_season or (fansub and stem != name)):
            number = bare.last_digit(text, min(stop, (text + "[").index("[")))
        if number:
            marks = [*marks, number]
            seasons, episodes = seasons or number.seasons, number.episodes
            basis = Basis.FREE_NUMBER if free else Basis.CONVENTION

    starts = [mark.start for mark in marks + taken]
    cuts = starts.copy()
    numbered_first = any(not text[:cut].strip(" ._-[(") for cut in cuts)
    index = _INDEX.match(text)  # a film's place in a collection
    begin = index.end() if index else 0
    if numbered_first:
        begin = min(marks + taken, key=lambda mark: mark.start).end
        for mark in sorted(marks, key=lambda mark: mark.start):
            if not text[begin : mark.start].strip(" ._-,"):
                begin = max(begin, mark.end)
        begin += len(text[begin:]) - len(text[begin:].lstrip(" ._-)]"))
        cuts += [dash.start() for dash in _DASH.finditer(text, begin)]
    cuts += [aside.start() for aside in _ASIDE.finditer(text, begin + 1)]
    cuts += [at for at in (tag, year and year.start()) if at is not None]
    end = min((cut for cut in cuts if cut >= begin), default=len(text))
    raw = text[begin:end]
    if seasons and episodes:
        raw = _ABSOLUTE.sub("", raw)
    before_tags = not (year and end == year.start()) and tag is not None and end not in starts
    titles = read_titles(raw, anime=fansub and bool(marks), before_tags=before_tags)

    kind: Kind | None = None
    if seasons or episodes or dated or SAYS_SERIES.search(text):
        kind = "series"
    elif year or tag is not None or stem != name:
        kind = "movie"
    plain = len(titles) == 1 and _PLAIN_TITLE.fullmatch(titles[0]) and not numbered_first
    if basis is Basis.CONVENTION and not plain:
        basis = Basis.IRREGULAR
    parsed = ParsedName(
        kind=kind,
        title=titles[0] if titles else None,
        other_titles=tuple(titles[1:]),
        year=int(year[1]) if year else None,
        seasons=seasons,
        episodes=episodes,
        date=dated[1] if dated else None,
    )
    return Reading(parsed, basis, tag is not None, numbered_first)


def _is_numbered_film(text: str, mark: Mark, year: re.Match[str] | None) -> bool:
    """`Star Raiders Episode 4 A New Dawn 1977`: one digit, and the year still to come.

    Also `Film 2016 1of2`.
    """
    if year and _TWO_REELS.fullmatch(text, mark.start, mark.end):
        return True
    return bool(
        year
        and 0 < mark.start < year.start()
        and not mark.seasons
        and _NUMBERED_PART.match(text, mark.start)
        and not text[mark.end - 2].isdigit()
    )


def _bare_number(
    text: str,
    marks: list[Mark],
    stop: int,
    year: re.Match[str] | None,
    anime: bool,
    in_season: bool,
    dated: bool,
) -> tuple[Mark | None, bool]:
    """An episode given by a number alone, and whether nothing but its shape says so."""
    has_year = year is not None
    if marks:
        number = bare.episode_after_season(text, marks[0])
        if not number and len(marks[0].seasons) == 1:
            tag = TAG.search(text)
            stop = tag.start() if tag else len(text)
            rest = text[: marks[0].start].ljust(marks[0].end, "(") + text[marks[0].end :]
            number = bare.set_apart_episode(rest, stop, anime=anime, has_year=False)
        return number, False
    if number := bare.set_apart_episode(text, stop, anime=anime, has_year=has_year):
        return number, False
    if year and (number := bare.episode_after_year(text, year.end(), anime=anime)):
        return number, True
    if number := bare.leading_episode(text, has_year=has_year or dated, in_season=in_season):
        return number, True
    # Tags in brackets may come before the number: `Show (DVD) - 01`.
    outside = TAG.search(_BRACKETS.sub(lambda found: "|" * len(found[0]), text))
    reach = outside.start() if outside and not anime else len(text)
    if number := bare.set_apart_episode(text, reach, anime=anime, has_year=has_year):
        return number, False
    aside = _ASIDE.search(text, 1)
    stop = min(stop, year.start() if year else stop, aside.start() if aside else stop)
    number = bare.free_episode(text, stop, anime=anime, has_year=has_year or dated)
    return number, True
