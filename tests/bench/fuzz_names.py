"""Looks for names that crash the parsers or make them slow. Stops by itself.

    python -m tests.bench.fuzz_names [--seconds 30] [--seed 0]

It tries random mixes of the pieces that names are made of, and one short piece repeated up to the
length limit, which is what makes a regular expression backtrack. Exits 1 on a find.
"""

import argparse
import random
import sys
import time

from pipeline.recognition.namer import display_name
from pipeline.recognition.names import parse_name
from pipeline.recognition.names.numbering import LONGEST_RANGE
from pipeline.recognition.names.rules import LONGEST_NAME, read_by_rules, tidy

PIECES = [
    *" ._-/\\[](){}+&~#,:|!?'\"«»★【】",
    *(" - ", " / ", "...", "\n", "\0", "\ud800", "İ", "ı", "ſ", "K", "²", "٣", "１", "😀"),
    *("0", "1", "01", "12", "007", "103", "1080", "2016", "1999", "99999", "03.18", "5.1"),
    *("S", "E", "x", "х", "v2", "S01", "E02", "S01E02", "1x02", "Season", "Seasons", "Episode"),
    *("Ep", "Cap.", "Part", "of", "to", "and", "first", "six", "ſix", "fırst", "Mar", "ſep"),
    *("сезон", "Сезон: ", "серии", "Серии: ", "серий", "из", "ТВ-", "ДБ", "часть", "скачай"),
    *("Tin", "Orchard", "The", "A", "Сад", "果园", "第", "话", "季", "二", "aka", "www.", ".com"),
    *("720p", "BluRay", "HDTV", "x264", "COMPLETE", "German", "Extended", "Cut", ".mkv", ".srt"),
    *(
        "O",
        "T3",
        "十",
        "期",
        "シーズン",
        "évad",
        "un",
        "Series",
        "&amp;",
        "%5B",
        "@tin ",
        "—",
        "tt",
    ),
    *("Name: ", "Название: ", "Год: ", "please", "this", "https://", "[Kumo] ", "Movies/"),
]
# A multiple of what one ordinary name costs in the same run. The longest is 12 times as long.
SLOWEST = 300
ORDINARY = "[Kumo] Tin Orchard - The Red Apples 12 (720p).mkv"
LIBRARY_SECONDS = 2


def make_name(rng):
    def some(most):
        return "".join(rng.choices(PIECES, k=rng.randint(1, most)))

    if rng.random() < 0.7:
        return rng.choice(["", " ", "."]).join(rng.choices(PIECES, k=rng.randint(1, 14)))
    unit = some(3)
    return some(3) + unit * (rng.choice([100, LONGEST_NAME - 40]) // len(unit)) + some(3)


def by_rules(name):
    display_name(name, name)
    return read_by_rules(tidy(name)).parsed


def timed(function, name):
    started = time.process_time()
    parsed = function(name)
    return parsed, time.process_time() - started


def fault_in(name, with_libraries, limit):
    parsed, cost = timed(by_rules, name)
    if cost > limit and timed(by_rules, name)[1] > limit:
        return f"the rules take {1000 * cost:.0f} ms"
    if with_libraries:
        parsed, cost = timed(parse_name, name)
        if cost > LIBRARY_SECONDS:
            return f"the libraries take {cost:.1f} s"
    if max(len(parsed.seasons), len(parsed.episodes)) > 3 * LONGEST_RANGE:
        return "a range has no bound"
    if parsed.title is not None and not parsed.title.strip():
        return "the title is blank"
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    rng = random.Random(args.seed)
    parse_name(ORDINARY), parse_name("Tin.Orchard.103")
    limit = SLOWEST * min(timed(by_rules, ORDINARY)[1] for _ in range(50))
    deadline, tried, finds = time.monotonic() + args.seconds, 0, 0
    while time.monotonic() < deadline and finds < 20:
        name = make_name(rng)
        tried += 1
        try:
            fault = fault_in(name, tried % 40 == 0, limit)
        except Exception as error:
            fault = repr(error)
        if fault:
            finds += 1
            print(f"{fault}: {name!r}", flush=True)
    print(f"{tried} names tried, {finds} finds")
    sys.exit(bool(finds))


if __name__ == "__main__":
    main()
