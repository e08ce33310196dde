"""Reads one name: a torrent's, a folder's, a file's or a tracker title."""

from functools import lru_cache

from pipeline.recognition.names.parsed import ParsedName
from pipeline.recognition.names.tracker import read_tracker_title

__all__ = ["ParsedName", "parse_name"]


@lru_cache(maxsize=2048)
def parse_name(name: str) -> ParsedName:
    name = name[:500]
    if parsed := read_tracker_title(name):
        return parsed
    from PTT import parse_title

    try:
        found = parse_title(name)
    except Exception:
        return ParsedName(agreed=False)
    seasons, episodes = tuple(found["seasons"]), tuple(found["episodes"])
    year = found.get("year") if isinstance(found.get("year"), int) else None
    kind = "series" if seasons or episodes else "movie" if year else None
    return ParsedName(kind, found["title"] or None, (), year, seasons, episodes)  # type: ignore[arg-type]
