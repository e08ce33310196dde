"""Rewrites rare spellings of numbering as common ones, so that the rules need know only those."""

import re
from collections.abc import Callable

from pipeline.recognition.names.vocabulary import CARDINALS, NUMBER_OF, ORDINALS, SEASON, TO
from pipeline.recognition.names.words import END, GAP, START, YEAR

_ANY = "|".join(NUMBER_OF)
_NTH = "|".join(ORDINALS)
_UNDERSCORE = re.compile(r"(?<!\d)_|_(?!\d)")
_DOTTED_DASH = re.compile(r"(?<=\d)\.-\.(?=\d|Ep)")
_WORD = re.compile(r"[^\W\d_]+")


def _in_digits(found: re.Match[str]) -> str:
    return _WORD.sub(lambda word: str(NUMBER_OF.get(word[0].lower(), word[0])), found[0])


def _if_consecutive(found: re.Match[str]) -> str:
    consecutive = int(found[3]) == int(found[2]) + 1
    return f"S{found[1]}E{found[2]}E{found[3]}" if consecutive else found[0]


def _from_cjk(found: re.Match[str]) -> str:
    tens, ten, units = found[0].rpartition("十")
    first, second = (" 一二三四五六七八九".find(digit) for digit in (tens, units))
    return str((max(first, 1) * 10 if ten else 0) + second)


_REWRITES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    # The letter O for a zero: `SO2E04`
    (rf"{START}s(?:o\d|\d\d?(?=eo))e[o\d]\d{END}", lambda m: m[0].upper().replace("O", "0")),
    (
        r"(?<=第)(?:[二三四五六七八九]?十[一二三四五六七八九]?|[一二三四五六七八九])(?=[季期话話集])",
        _from_cjk,
    ),
    (r"シーズン ?(\d\d?)", r"第\1季"),
    (rf"{START}(e\d\d?)(s\d\d?){END}", r"\2\1"),
    (rf"{START}(\d\d?)xe(?=\d)", r"S\1E"),
    # Spanish and Catalan: `T3 Cap 7`, `T3xC07`
    (rf"{START}t(\d\d?)(?:xc|[ ._-]{{1,3}}cap(?:[ií]tulo)?{GAP}{{0,2}})(?=\d\d?{END})", r"S\1E"),
    # Hungarian and Czech: `3. évad 7. rész`, `2. série`
    (rf"{START}(\d\d?)\.? ?(?:évad|(?<=\. )série){END}", r"Season \1"),
    (rf"{START}(\d\d?\d?)\.? ?(?:rész|díl){END}", r"Episode \1"),
    (rf"{START}(s\d\d)(?=complete|p(?:art)?\d\d?{END})", r"\1 "),
    (rf"{START}(?:part|pt){GAP}?(?=\d\d?{GAP}?of{GAP}?(?:[3-9]|\d\d){END})", ""),
    (rf"{START}(сери[ия]|выпуски):? с (\d+) по (?=\d)", r"\1 \2-"),
    (rf"{START}({YEAR}) ?г(?:ода?)?{END}", r"\1"),
    # Two episodes run together: `307308`
    (r"(?<=[a-z]\.)([1-9])(\d\d)\1(\d\d)(?=\.[a-z])", _if_consecutive),
    # Ids of databases and the web: `tt0123456`, `[tmdbid-1999]`
    (rf"[\[{{](?:tmdb|tvdb|imdb)(?:id)?[-= ]\w{{1,12}}[\]}}]|(?<=[ ._])tt\d{{7,8}}{END}", "[]"),
    (rf"{START}s-(\d\d?)[ ._-]ep?-(?=\d)", r"S\1E"),
    (r"(?<=[ \[(])(\d)[期기]", r"第\1季"),
    (rf"{START}(\d\d?) ?(?:to|-) ?(\d\d?) ?ep(?:isode)?s(?=[\])])", r"E\1-\2"),
    (rf"{START}episode{GAP}(?:{_ANY})(?=.{{0,40}}{GAP}(?:hdtv|pdtv){END})", _in_digits),
    (rf"({YEAR})年(\d\d)月(\d\d)日", r"\1-\2-\3"),
    (rf"{START}(?:s\d\d?{GAP})?ep(?:isode)?{GAP}?#(\d\d?)\.(?=\d)", r"S\1E"),
    # `S01--S07`
    (r"(?<=\d)--(?=s\d)", "-"),
    # `Seasons One to Four`, `Saison sept`, `Сезон второй`
    (
        rf"{START}(?:seasons?|saisons?|temporada|stagione|staffel|сезон){GAP}(?:{_ANY})"
        rf"(?:(?:-|{GAP}(?:{TO}|and|&){GAP})(?:{'|'.join(CARDINALS)}))?"
        rf"(?:[ ._,-]{{1,3}}(?:episode|серия){GAP}(?:{_ANY}))?{END}",
        _in_digits,
    ),
    # `The Complete Third Season`, `Пятая серия`
    (
        rf"{START}(?:(?:the|die|la){GAP})?(?:(?:complete|komplette){GAP})?({_NTH})"
        rf"({GAP}(?:{SEASON}|серия)){END}",
        lambda m: f"{ORDINALS[m[1].lower()]}th{m[2]}" if m[1].lower() in ORDINALS else m[0],
    ),
]
_COMPILED = [(re.compile(pattern, re.I), rewrite) for pattern, rewrite in _REWRITES]


def with_spaces(text: str) -> str:
    """Between digits `_` may part a season from an episode, so there it stays."""
    return _DOTTED_DASH.sub(" - ", _UNDERSCORE.sub(" ", text)).strip()


def respell(text: str) -> str:
    for pattern, rewrite in _COMPILED:
        text = pattern.sub(rewrite, text)
    return text
