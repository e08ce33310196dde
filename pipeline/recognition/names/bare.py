"""Numbers with no word beside them, which may be an episode or a part of the title."""

import re
from dataclasses import replace

from pipeline.recognition.names.numbering import Mark, span
from pipeline.recognition.names.words import BROADCAST, DISC_SOURCE, END, START, TAG, YEAR

_RESOLUTIONS = {"480", "576", "720", "1080", "2160"}
_N = rf"(?!{YEAR}{END})(?P<first>\d{{1,4}})(?:\.5|[a-d])?(?:v\d)?"
_LAST = rf"(?!{YEAR}{END})(?P<last>\d{{1,4}})(?:v\d)?"
_RANGE = rf"{_N}(?:(?:[-+&]|[ _]?~[ _]?|[ _](?:&|ao|to)[ _]){_LAST})?{END}"
_CLOSING = r"(?:[ ._]?(?:end|final|fin|ova|oad|raw|v\d))?"
_ALONE = rf"(?={_CLOSING}[ ._~-]*(?:$|[\[(])|[ ._]+[-–][ ._]|\.[ _])"

_PADDED_RANGE = re.compile(rf"[ ._](?=0){_N}[ _]-[ _](?=\d\d){_LAST}{END}{_ALONE}", re.I)
_DASHED = re.compile(rf"[ ._][-–‒][ ._]?{_RANGE}{_ALONE}", re.I)
_BRACKETED = re.compile(
    rf"[\[({{](?=\d\d|\d-){_RANGE}{_CLOSING}[ _]?(?:\(end\)|完|合集|全集)?[\])}}]", re.I
)
_HASHED = re.compile(rf"[#№]{_RANGE}", re.I)
_FREE = re.compile(rf"{START}(?<!\d[.,:'])(?<![xh]\.){_RANGE}", re.I)
_LEADING = re.compile(rf"{_RANGE}(?P<gap>[ ._]*[-–][ ._]*|[ ._)]+|$)", re.I)
_FOLLOWING = re.compile(rf"[ ._)\]-]{{1,4}}[\[{{(#]?{_RANGE}(?![ .-]?bits?|\.[01]{END})", re.I)
_PAIR = re.compile(
    rf"(?:^|[ ._])(0\d(?=\.)|[1-9](?=[.-]0[1-9])|(?<=- )\d(?=\.\d\d ))[.-](\d\d){END}(?![.-]\d\d{END})"
)
_SPECIAL = re.compile(rf"{START}(?:ova|oav|oad|ona|sp|special)[ ._]?{_RANGE}", re.I)
_PART = re.compile(rf"{START}(?:part|pt)[ ._]?{_RANGE}", re.I)
_NEXT_RUN = re.compile(rf"[ ._](\d{{3,4}}){END}")
_CLOSES = re.compile(rf"{_CLOSING}[ ._~-]*$|[ ._]*[\[(]|[ ._]+-[ ._]", re.I)
_COUNTS_SOMETHING_ELSE = re.compile(
    rf"{START}(?:part|pt|vol(?:ume)?|movie|film|dis[ck]|cd|chapter|no|apt|часть|фильм|диск)[ ._-]*$",
    re.I,
)


def _mark(found: re.Match[str]) -> Mark:
    last = int(found["last"]) if found["last"] else None
    return Mark(found.start(), found.end(), (), span(int(found["first"]), last))


def _split(text: str, mark: Mark) -> Mark:
    """Reads `103` as season 1, episode 3, as scene releases mean it."""
    season = mark.episodes[0] // 100
    if not season or mark.episodes[0] % 100 == 0 or mark.episodes[-1] // 100 != season:
        return mark
    episodes, end = [n % 100 for n in mark.episodes], mark.end
    while (more := _NEXT_RUN.match(text, end)) and int(more[1]) == season * 100 + episodes[-1] + 1:
        episodes.append(episodes[-1] + 1)
        end = more.end()
    return Mark(mark.start, end, (season,), tuple(episodes))


def episode_after_season(text: str, season: Mark) -> Mark | None:
    """`S2 - 07`, `Season 2 [07]`, `S02 07`."""
    found = _FOLLOWING.match(text, season.end)
    if not found or TAG.match(text, found.start("first")) or found["first"] in _RESOLUTIONS:
        return None
    if len(found["first"]) == 1 and not _DASHED.match(text, season.end):
        return None
    mark = _mark(found)
    if len(season.seasons) > 1:
        return None
    if mark.episodes[0] > 100 and mark.episodes[0] // 100 == season.seasons[0]:
        return replace(_split(text, mark), seasons=())
    return mark


def episode_after_year(text: str, year_end: int, *, anime: bool) -> Mark | None:
    """`Show 2018 06`, `Show (2018) - 06`, `Show.2018.211`."""
    found = _FOLLOWING.match(text, year_end)
    if not found or TAG.match(text, found.start("first")):
        return None
    digits = found["first"]
    if len(digits) == 1 or digits in _RESOLUTIONS:
        return None
    if len(digits) > 2 and not anime and "-" not in text[year_end : found.start("first")]:
        return _split(text, _mark(found)) if int(digits) > 100 else _mark(found)
    return _mark(found)


def set_apart_episode(text: str, stop: int, *, anime: bool, has_year: bool) -> Mark | None:
    """A number that punctuation sets apart from the title: `Show - 07`, `Show [07]`, `Show #07`.

    `stop` is where the technical tags begin.
    """
    head = text[:stop]
    if (found := _PADDED_RANGE.search(head)) and int(found["first"]) < int(found["last"]):
        return _mark(found)
    for pattern, where in ((_DASHED, head), (_BRACKETED, text), (_HASHED, head)):
        for found in pattern.finditer(where):
            digits = found["first"]
            if has_year and not anime and not digits.startswith("0") and not found["last"]:
                continue  # a sequel, as in `Heist - 2 (2013)`
            if pattern is _BRACKETED and (digits in _RESOLUTIONS or found.start() > stop):
                continue
            if pattern is _DASHED and re.search(r"(?i)movie[ ._]*$", head[: found.start()]):
                continue
            return _mark(found)
    return None


def leading_episode(text: str, *, has_year: bool, in_season: bool) -> Mark | None:
    """`07 - Title`, `07. Title`, `07`."""
    found = _LEADING.match(text)
    if not found or TAG.match(text):
        return None
    digits, gap = found["first"], found["gap"]
    if not has_year and (pair := _PAIR.match(text)):
        return Mark(0, pair.end(), (int(pair[1]),), (int(pair[2]),))
    padded = digits.startswith("0") and digits != "007"
    apart = found.end() == len(text) or gap.startswith((". ", " -", "_-"))
    apart = apart or (in_season and not _DASHED.search(text) and not re.search(r"[ ._]0\d", text))
    if has_year or not (padded or apart):
        return None
    return _split(text, _mark(found)) if padded and len(digits) == 4 else _mark(found)


def free_episode(text: str, stop: int, *, anime: bool, has_year: bool) -> Mark | None:
    """A number among the title's words. Only its shape and place tell what it is."""
    head = text[:stop]
    if not has_year and not anime and (pair := _PAIR.search(head)):
        return Mark(pair.start(), pair.end(), (int(pair[1]),), (int(pair[2]),))
    if anime and (special := _SPECIAL.search(head)):
        return replace(_mark(special), start=special.start("first"))
    if not has_year and BROADCAST.search(text) and (part := _PART.search(head, 1)):
        return _mark(part)
    dotted = "." in head and " " not in head.strip()
    scene = not anime and (dotted or bool(TAG.match(text, stop) and head[-1:] not in "(["))
    # Episodes from discs are nearly always marked or padded, so there `Apollo 13` is a film.
    only_padded = has_year or (scene and bool(DISC_SOURCE.search(text)))
    best = None
    for found in _FREE.finditer(head.replace(".", " ") if dotted else head):
        digits = found["first"]
        if not found.start() or _COUNTS_SOMETHING_ELSE.search(head, 0, found.start()):
            continue
        mark = _mark(found)
        padded = digits.startswith("0") and len(digits) > 1 and digits != "007"
        closes = _CLOSES.match(head, found.end())
        if (only_padded and not padded) or (has_year and not closes):
            continue
        if int(digits) > 100 and not anime and (scene or padded):
            if digits not in _RESOLUTIONS and int(digits) % 100:
                return _split(head, mark)
        elif padded:
            return mark
        elif len(digits) > 1 and (closes or (anime and best is None)):
            best = mark
    return best


def last_digit(text: str, stop: int) -> Mark | None:
    """`Show 5`, for a file that is known from elsewhere to be an episode."""
    found = re.search(r"[ ._](\d)(?:v\d)?[ ._(\[]*$", text[:stop])
    if not found or _COUNTS_SOMETHING_ELSE.search(text, 0, found.start(1)):
        return None
    return Mark(found.start(), found.end(1), (), (int(found[1]),))
