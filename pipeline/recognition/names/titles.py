"""Turns the title's stretch of a name into a title, and finds that stretch's start."""

import re

from pipeline.recognition.names.words import (
    CJK,
    GERMAN,
    HAS_CJK,
    HAS_LATIN,
    LAST_BEFORE_TAGS,
    LAST_LABEL,
    ONLY_LABELS,
    TAG,
    YEAR,
)

_DOMAIN = r"(?:com|org|net|info|ru|tv|to|me|cc|io|de|fr|pl|uk|au|ca|nu|ws|biz|xyz|club)"
_SITE = re.compile(
    r"(?:from )?(?:[\[({] ?www\.[^\])}]{1,60}[\])}][ ._-]*"
    r"|www[. ][\w-]{1,40}(?:[. ][a-z]{2,10}){1,2}[ _]{0,4}-[ _]{0,4}"
    r"|www\.[\w-]{1,40}\.[a-z]{2,6}[ ._]+"
    rf"|[\w-]{{1,40}}(?:\.co)?(?:\.{_DOMAIN}){{1,2}}(?: +- +|_))",
    re.I,
)
_LEADING_GROUP = re.compile(
    r"[ ._-]*(?:[★☆][^\[]{0,12})?(?:\[+([^\[\]]*)\]|\{([^{}]*)\}|\(([^()]*)\))[ ._-]*",
)
_IS_SITE = re.compile(rf"www\.|\.{_DOMAIN}\b", re.I)
_NOT_A_TITLE = re.compile(
    rf"[\d .v~-]*|[0-9A-F]{{8}}|gb|big5|ch[st]|.*(?:新番|字幕|国漫|招募|合集|[简繁][体體中日繁]).*"
    rf"|第?\d+[话話集]|{YEAR}年.*|s\d+(?:e\d+)?",
    re.I,
)
_NUMBERED = re.compile(r"(?:s\d+ ?e\d+|\d+x\d+|e?p? ?\d{2,4}(?:v\d)?)(?![^\W_])", re.I)


def strip_prefixes(text: str) -> tuple[str, bool]:
    """Removes sites and release groups from the front. Also says whether a group was there."""
    if site := _SITE.match(text):
        text = text[site.end() :]
    groups: list[re.Match[str]] = []
    at = 0
    while found := _LEADING_GROUP.match(text, at):
        if found[3] is not None and found[3].isdigit() and len(found[3]) < 4:
            break  # `(500) Days…`
        groups.append(found)
        at = found.end()
    if not groups:
        return text, False
    insides = [(g[1] or g[2] or g[3] or "").strip() for g in groups]
    rest = text[at:]
    if len(groups) <= 2 and re.match(rf"\[\w+\] (?:\d )?\({YEAR}\)(?! ?[^\W\d])", text):
        return text.replace("[", "", 1).replace("]", "", 1), False  # `[Title] 2 (2009)`
    fansub = groups[0][1] is not None and not (
        _IS_SITE.search(insides[0]) or TAG.search(insides[0])
    )
    kept = [f"[{i}]" for i in insides if re.fullmatch(YEAR, i) or _NUMBERED.match(i)]
    untitled = not any(c.isalpha() for c in rest) or TAG.match(rest) or _NUMBERED.fullmatch(rest)
    titled_rest = not untitled and not (len(groups) > 1 and re.match(r"\d+[ _]*[\[(]", rest))
    if titled_rest and not (len(groups) > 3 and HAS_CJK.search(text)):
        fansub = fansub and not _NUMBERED.match(insides[0])
        return " ".join([rest, *kept]), fansub
    # Every part is in brackets: the first is the group, and a later one the title.
    candidates = [
        i
        for i in range(min(1, len(groups) - 1), len(groups))
        if not _NOT_A_TITLE.fullmatch(insides[i])
        and not TAG.match(insides[i])
        and not ONLY_LABELS.fullmatch(insides[i])
    ]
    if not candidates:
        return " ".join([rest, *kept]).strip(), fansub
    first = candidates[0]
    if not re.search("[A-Za-z]{3}", insides[first]) and first + 1 in candidates:
        first += bool(HAS_LATIN.search(insides[first + 1]))
    return f"{insides[first]} {text[groups[first].end() :]}", fansub and first > 0


_EDGES = " ._-–—,:;/|~+*=([{"
_LAST_GROUP = re.compile(r"[ ._]*\(([^()]*)\)$")
_ARTICLE_LAST = re.compile(r"^(.+), ?(The)$")
_COUNTRY = re.compile("US|UK|AU|NZ|CA")
_AKA = re.compile(r" (?:aka|a\.k\.a\.?|a k a) | / | \| ", re.I)
_INITIALS = re.compile(r"(?<![^\W_])((?:[A-ZА-Я]\.){2,}(?:[A-ZА-Я](?![^\W_]))?)")
_FOREIGN = f"{CJK}\u0590-\u06ff\u0900-\u0e7f"
_FOREIGN_RUN = re.compile(f"[{_FOREIGN}](?:.*[{_FOREIGN}])?")
_CYRILLIC_THEN_LATIN = re.compile(r"([^A-Za-z]*[Ѐ-ӿ]{3}[\d .!?]*)[ /-]+([A-Z][^Ѐ-ӿ]{3,})")


def _spaced(raw: str) -> str:
    """Dots and `_` stand for spaces only where the name has none, and never in `S.W.A.T.`."""
    raw = raw.replace("_", " ").strip()
    if raw.count(".") > raw.count(" ") and not re.search(r"\. |\.\.\.", raw):
        pieces = _INITIALS.split(raw)
        raw = "".join(p + " " if i % 2 else p.replace(".", " ") for i, p in enumerate(pieces))
    return " ".join(raw.split())


def _without_labels(raw: str, before_tags: bool) -> str:
    while True:
        raw = raw.rstrip(_EDGES) if not raw.endswith("...") else raw
        found = LAST_LABEL.search(raw, max(0, len(raw) - 40))
        if not found and before_tags:
            found = LAST_BEFORE_TAGS.search(raw)
        german = GERMAN.fullmatch(raw)
        cut = found.start() if found else german.start(1) if german else 0
        if raw[:cut].strip(_EDGES).lower() in ("", "the", "a"):
            return raw
        raw = raw[:cut]


def read_titles(raw: str, *, anime: bool, before_tags: bool) -> list[str]:
    """The titles in `raw`, the one to file it under first."""
    if raw.count("(") > raw.count(")"):
        raw = raw[: raw.rindex("(")] or raw
    raw = _without_labels(raw.lstrip(" ._-–—,:;/|~)]}"), before_tags)
    others = []
    while (group := _LAST_GROUP.search(raw)) and group.start() and not _COUNTRY.fullmatch(group[1]):
        if not ONLY_LABELS.fullmatch(group[1]):
            if anime:
                break
            others.append(_spaced(group[1]))
        raw = _without_labels(raw[: group.start()], before_tags)
    titles = [part for whole in _AKA.split(_spaced(raw)) for part in _by_script(whole)] + others
    titles = [t for t in dict.fromkeys(titles) if any(c.isalnum() for c in t)]
    titles = [_ARTICLE_LAST.sub(r"\2 \1", t) for t in titles]
    latin = next((t for t in titles if is_latin(t)), None)
    if latin and any(c.isalpha() for c in titles[0]) and len(HAS_LATIN.findall(latin)) > 2:
        titles.remove(latin)
        titles.insert(0, latin)
    return titles


def is_latin(title: str) -> bool:
    return all(c < "\u0370" or "\u1e00" <= c <= "\u1eff" for c in title if c.isalpha())


def _by_script(title: str) -> list[str]:
    """Parts `Title 标题` and `Название Title`, where one title is given in two scripts."""
    if both := _CYRILLIC_THEN_LATIN.fullmatch(title):
        return [both[2].strip(_EDGES), both[1].strip(_EDGES)]
    if foreign := _FOREIGN_RUN.search(title):
        sides = (title[: foreign.start()], title[foreign.end() :])
        latin = max(sides, key=lambda side: len(HAS_LATIN.findall(side)))
        if len(HAS_LATIN.findall(latin)) > 3:
            latin = (
                re.sub(r"^(?:[^/]*/ |[^ /]*/|[\W_]+)", "", latin) if latin is sides[1] else latin
            )
            return [latin.strip(_EDGES), foreign[0]]
    return [title.strip()]
