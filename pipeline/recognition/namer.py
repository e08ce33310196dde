"""The rule-based namer: a short title for a torrent in qBittorrent and in chats.

It runs between a submission and the Add, so it uses our own rules and no parser library.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from pipeline.recognition.names.parsed import ParsedName
from pipeline.recognition.names.release import Basis
from pipeline.recognition.names.rules import read_by_rules, tidy
from pipeline.recognition.names.words import END, START, TAG, YEAR

LONGEST_TITLE = 80
_LINES_SEEN = 60
_LINES_PARSED = 4

_ADDED_LINE = re.compile(r"(?:Size|Keywords|Trackers|Name): ")
_FIELD = re.compile(r"\W{0,4}([^\W\d][\w ]{1,24}?)\W{0,2}: *(.+)")
_TITLE_FIELDS = ("оригинальное название", "original title", "название", "title", "фильм", "сериал")
_YEAR_FIELDS = ("год", "год выпуска", "год выхода", "year")
_YEAR = re.compile(f"{START}{YEAR}{END}")
_HINT = re.compile(rf"{YEAR}|\d[eхx]\d|s\d|сезон|сери|season", re.I)
_MARKED = re.compile(rf"[(\[]{YEAR}|{START}s\d\d?(?:e\d|{END})", re.I)
_LINK = re.compile(r"(?:https?://|magnet:\?|(?<!\w)[@#])\S+")
_QUOTED = re.compile(r"[«“\"]([^«»“”\"]{2,80})[»”\"]")
_HASH = re.compile(r"[0-9a-f]{32,64}|[a-z2-7]{32}", re.I)
_ASKING = (
    "please|pls|plz|thanks|thx|thank you|download|hey|fwd|(?:can|could) you \\w+|(?:get|grab|add"
    "|fetch) (?:me|this one|this|it)|grab|this one|for me|for tonight|привет|слушай|пожалуйста|плиз"
    "|плз|пж|спасибо|спс|(?:с|за)?кач(?:ай|ни|ать)(?:те)?|(?:поставь|добавь|загрузи)(?:те)?"
    "|на закачку|можешь|глянь|на вечер"
)
# Titles start with these too, so they go only after a word of asking.
_FILLER = "this|мне|нам|вот|это|этот|фильм|сериал|мультик|кино"
_OPENING = re.compile(
    rf"[^\w(\[«“\"]*(?:(?:{_ASKING}){END}[\s,:!.—-]*(?:(?:{_FILLER}){END}[\s,:!.—-]*){{0,3}}){{0,5}}",
    re.I,
)
_CLOSING = re.compile(rf"(?:[ ,]+(?:{_ASKING})\W{{0,5}}){{1,3}}$", re.I)
# What people say about a download, and titles seldom do.
_TALK = re.compile(
    rf"{START}(?:{_ASKING}|i|i'm|we|it's|its|this|that|here'?s?|need|want|only|just|from|think"
    rf"|the (?:new|old|one)|new|next|я|мы|это|вот|тут|там|нужен|нужн[аоы]|надо|хочу|только|вроде"
    rf"|кажется|новый|вышел|вышла|тот|который|посмотр\w+){END}",
    re.I,
)


def display_name(context: str, source_name: str | None) -> str:
    """Such as "Tin Orchard (2015)" or "Tin Orchard S01"; empty when there is nothing to go on.

    A tracker title in the sender's text comes first, as it has the real spelling and punctuation.
    The torrent's own name comes before anything that could be chatter.
    """
    lines = context.split("\n", _LINES_SEEN)[:_LINES_SEEN]
    if not source_name:
        _, found, last = f"\n{context}".rpartition("\nName: ")
        source_name = last.partition("\n")[0] if found else ""
    name = tidy(source_name)
    lines = [line for line in lines if not _ADDED_LINE.match(line)]

    said = None
    for parsed, formal in _titles_in(lines):
        if formal:
            return _written(parsed)
        said = said or parsed
    own = read_by_rules(name).parsed if name and not _HASH.fullmatch(name) else ParsedName()
    if own.title and (said is None or own.year or own.seasons or own.episodes or own.date):
        return _written(own)
    if said:
        return _written(said)
    return "" if _HASH.fullmatch(name) else _shortened(name)


def _titles_in(lines: list[str]) -> Iterator[tuple[ParsedName, bool]]:
    """Each title in the sender's text, and whether it is a formal one, copied from a tracker."""
    fields: dict[str, str] = {}
    budget = _LINES_PARSED
    quoted = None
    for raw in lines:
        line = raw[:600]
        field = _FIELD.match(line)
        if field and (label := field[1].lower()) in _TITLE_FIELDS + _YEAR_FIELDS:
            fields.setdefault(label, tidy(field[2]))
            if label in _YEAR_FIELDS:
                continue
            line = field[2]
        elif not quoted and (quoted := _QUOTED.search(line)) and len(line) > 120:
            quoted = None  # in a synopsis, it is as likely to be a ship or a nickname
        if budget and _HINT.search(line):
            budget -= 1
            if found := _read_line(tidy(_LINK.sub(" ", line))):
                yield found
    if title := next((fields[label] for label in _TITLE_FIELDS if label in fields), None):
        year = _YEAR.search(" ".join(fields.get(label, "") for label in _YEAR_FIELDS))
        parsed = ParsedName(title=title.rpartition(" / ")[2], year=int(year[0]) if year else None)
        yield parsed, year is not None
    elif quoted:
        yield ParsedName(title=tidy(quoted[1])), False


def _read_line(line: str) -> tuple[ParsedName, bool] | None:
    opening = _OPENING.match(line)
    line = _CLOSING.sub("", line[opening.end() if opening else 0 :])
    reading = read_by_rules(line)
    parsed = reading.parsed
    if not parsed.title or reading.basis < Basis.IRREGULAR or reading.numbered_first:
        return None
    if parsed.tracker_style and (" / " in line or TAG.search(line)):
        return parsed, True
    if quoted := _QUOTED.search(line):
        return replace(parsed, title=quoted[1]), False
    released = " " not in line or (TAG.search(line) and _MARKED.search(line))
    words = parsed.title.split()
    if not released and (len(words) > 8 or _is_talk(parsed.title, bool(_MARKED.search(line)))):
        return None
    return parsed, False


def _is_talk(title: str, marked: bool) -> bool:
    """`Here Comes the Rain (2004)` is a title, and `here is the one from 2004` is not."""
    found = _TALK.findall(title)
    return any(word.islower() for word in found) if marked else bool(found)


def _written(parsed: ParsedName) -> str:
    title = _shortened(parsed.title or "")
    if parsed.date:
        return f"{title} {parsed.date.isoformat()}"
    seasons = _range("S", parsed.seasons)
    # A pack is known by its season, whichever of its episodes are out so far.
    episodes = _range("E", parsed.episodes) if not seasons or len(parsed.episodes) < 3 else ""
    if parsed.tracker_style and len(parsed.episodes) > 1:
        episodes = ""
    if seasons or episodes:
        return f"{title} {seasons}{episodes}"
    return f"{title} ({parsed.year})" if parsed.year else title


def _range(letter: str, numbers: tuple[int, ...]) -> str:
    return "-".join(f"{letter}{n:02}" for n in dict.fromkeys(numbers[:1] + numbers[-1:]))


def _shortened(title: str) -> str:
    if len(title) <= LONGEST_TITLE:
        return title
    return title[:LONGEST_TITLE].rsplit(" ", 1)[0][: LONGEST_TITLE - 1].rstrip(" ,.:;-") + "…"
