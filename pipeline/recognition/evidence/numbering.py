"""Holds a series' episode numbers against the catalogue's counts."""

import re
from collections.abc import Iterable, Mapping, Sequence

from pipeline.i18n import Text, text
from pipeline.recognition.evidence.case import label
from pipeline.recognition.evidence.sources import Record
from pipeline.recognition.model import Entry, Role

Place = tuple[int, int]  # a season and an episode

_SEASON_MARK = re.compile(
    r"(?<![^\W_])(?:s\d{1,2}(?!\d)|\d{1,2}[xх]\d{2,3}(?!\d)|(?:tv|тв)-\d)|season|sezon|сезон", re.I
)


def numbers(entries: Iterable[Entry]) -> dict[int, set[int]]:
    """The episodes of each season. Specials are left out: every catalogue numbers them anew."""
    found: dict[int, set[int]] = {}
    for entry in entries:
        if entry.role is Role.VIDEO and entry.episodes and entry.season != 0:
            found.setdefault(entry.season or 1, set()).update(entry.episodes)
    return found


def misfit(held: Mapping[int, set[int]], record: Record) -> Text | None:
    """The first season or episode that the series does not have, in words."""
    if not record.seasons:
        return None
    for number, episodes in sorted(held.items()):
        if (season := record.seasons.get(number)) is None:
            return text(
                "TMDB lists no season {season} of {title}.", season=number, title=label(record.work)
            )
        if max(episodes) > season.episodes:
            return text(
                "The files go up to episode {episode}, but TMDB ends season {season} of {title} "
                "at episode {count}.",
                episode=max(episodes),
                season=number,
                title=label(record.work),
                count=season.episodes,
            )
    return None


def whole_seasons(held: Mapping[int, set[int]], record: Record) -> bool:
    return bool(held) and all(
        number in record.seasons
        and len(episodes) == max(episodes) == record.seasons[number].episodes
        for number, episodes in held.items()
    )


def spread(entries: Sequence[Entry], record: Record, description: str) -> dict[str, Entry] | None:
    """Entries numbered straight through, moved to their seasons; None if that would be a guess."""
    held = numbers(entries)
    numbered = [entry for entry in entries if entry.episodes and entry.season != 0]
    if set(held) != {1} or any(
        map(_SEASON_MARK.search, [description, *(e.source for e in numbered)])
    ):
        return None
    places = _places(record, max(held[1]))
    if not held[1] <= places.keys():
        return None
    first, last = places[min(held[1])], places[max(held[1])]
    if first[0] != last[0] and last[1] != record.seasons[last[0]].episodes:
        return None  # a season and a file or two more: as likely bonus episodes as the next season
    moved = {}
    for entry in numbered:
        seasons, episodes = zip(*(places[number] for number in entry.episodes), strict=True)
        if len(set(seasons)) > 1:
            return None
        moved[entry.source] = entry.model_copy(update={"season": seasons[0], "episodes": episodes})
    return moved


def _places(record: Record, highest: int) -> dict[int, Place]:
    """Where each absolute number falls, as far as the seasons follow one another."""
    places: dict[int, Place] = {}
    number = 1
    while (season := record.seasons.get(number)) and season.episodes:
        for episode in range(1, min(season.episodes, highest - len(places)) + 1):
            places[len(places) + 1] = number, episode
        number += 1
    return places
