"""Titles of Russian trackers."""

import re

from pipeline.recognition.names.parsed import ParsedName


def read_tracker_title(name: str) -> ParsedName | None:
    year = re.search(r"(?:[(\[]|/ )((?:19|20)\d\d)(?:-\d{4})?(?:[,)\]]| /)", name)
    if not year or not re.match(r"[^/]*[а-яА-Я]", name):
        return None
    head = re.sub(r"\([^)]*\)|\[[^\]]*\]", "", name[: year.start()])
    titles = [t.strip() for t in head.split(" / ") if t.strip() and not re.match("Се(зон|рии)", t)]
    if not titles:
        return None
    title = next((t for t in titles if not re.search("[а-я]", t)), titles[0])

    def numbers(pattern: str) -> tuple[int, ...]:
        m = re.search(pattern, name, re.I)
        return tuple(range(int(m[1]), int(m[2] or m[1]) + 1)) if m else ()

    span = r"(\d{1,3})(?:-(\d{1,3}))?"
    seasons = numbers(span + " сезон") or numbers(r"(?:сезон:? |\[S)" + span)
    episodes = numbers(span + " сери") or numbers("серии:? " + span)
    kind = "series" if seasons or episodes else "movie"
    others = tuple(t for t in titles if t != title)
    return ParsedName(kind, title, others, int(year[1]), seasons, episodes, None, True)  # type: ignore[arg-type]
