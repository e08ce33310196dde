"""What is sent and what then happens to it, all drawn from one seed."""

import itertools
import random
from dataclasses import dataclass

# Each word is a method of `Person`. Without `seed`, a magnet is dead and a .torrent stalls.
PLOTS = {
    "seed send": 10,
    "seed send pause send_thrice": 3,
    "seed send_thrice": 1,
    "seed send pause cancel": 4,
    "seed send await_completed cancel": 2,
    "seed send pause cancel pause send": 2,
    "seed send await_done undo": 1,
    "send": 3,
    "send pause cancel": 2,
    "send pause cancel send seed": 1,
    "send pause send_thrice": 1,
    "send await_failure retry": 2,
    "send await_failure retry pause cancel": 1,
    "send await_failure retry seed": 1,
    "send await_failure seed": 3,
    "send await_failure seed pause cancel": 1,
    "send await_failure send retry_first seed": 1,
}
FORMS = ("magnet", "short magnet", "file")  # the short one names a hybrid by its v1 hash alone

_FIRST = "Amber Brisk Cedar Dusky Eager Faded Gilded Hollow Ivory Jagged Lonely Marble Тихий Медный"
_SECOND = "Winter Harbor Copper Meadow Velvet Thunder Willow Granite Saffron Timber"
_THIRD = "Orchard Lantern Compass Ferry Garden Ladder Mirror Parade Quarry Riddle Signal Tunnel"
_RUSSIAN = "Северный Зимний Дальний Лесной", "Причал Маяк Сад Паром Берег Рассвет"


@dataclass(frozen=True)
class Story:
    seed: str
    title: str
    plot: str
    kind: str  # v1, v2 or hybrid
    form: str  # in which it is sent first
    sizes: dict[str, int]
    targets: dict[str, str]  # where in the library each file belongs; the others are skipped


def write_stories(seed: int, count: int) -> list[Story]:
    """Every plot comes up before any comes twice, so a short run has them all."""
    chance = random.Random(seed)
    plots = [*PLOTS, *chance.choices(list(PLOTS), list(PLOTS.values()), k=count)][:count]
    chance.shuffle(plots)
    titles = chance.sample(_titles(), count)
    return [
        Story(
            f"{seed} {title}",
            title,
            plot,
            chance.choice(["v1", "v1", "v2", "hybrid"]),
            chance.choice(FORMS),
            *_files(chance, title),
        )
        for title, plot in zip(titles, plots, strict=True)
    ]


def _titles() -> list[str]:
    return [
        " ".join(words)
        for first in _FIRST.split()
        for rest in [(_SECOND, _THIRD) if first.isascii() else _RUSSIAN]
        for words in itertools.product([first], *map(str.split, rest))
    ]


MOST_STORIES = len(_titles())


def _files(chance: random.Random, title: str) -> tuple[dict[str, int], dict[str, str]]:
    dotted = title.replace(" ", ".")
    if chance.random() < 0.6:
        film = f"{title} ({(year := chance.randint(1950, 2020))})"
        release = f"{dotted}.{year}.1080p.BluRay.x264-GRP"
        folder = chance.choice(["", f"{release}/"])
        targets = {f"{folder}{release}.mkv": f"movies/{film}/{film}.mkv"}
    else:
        folder, season = f"{dotted}.S01.720p.WEB-DL/", f"series/{title}/Season 01"
        targets = {
            f"{folder}{dotted}.S01E{n:02}.720p.WEB-DL.mkv": f"{season}/{title} S01E{n:02}.mkv"
            for n in range(1, chance.randint(3, 13))
        }
    sizes = {path: chance.randint(40_000, 50_000) for path in targets}
    return sizes | ({f"{folder}readme.txt": 200} if folder else {}), targets
