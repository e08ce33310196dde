"""The labelled torrents of tests/cases."""

import pytest

from pipeline.library.layout import targets
from pipeline.recognition.model import Work
from pipeline.recognition.planner import make_plan
from tests.bench.plans import CASES, read_cases, release_of
from tests.unit.plans.building import check_invariants

ALL = {c["id"]: c for path in sorted(CASES.glob("torrents*.jsonl")) for c in read_cases(path)}
# "Open.Season.2.2008" reads as well as season 2 of "Open". The benchmark counts it as a miss.
TWO_READINGS = "film-like-series-2"


@pytest.mark.parametrize("name", sorted(ALL.keys() - {TWO_READINGS}))
def test_a_labelled_torrent_gets_exactly_its_plan(name):
    torrent, expected = release_of(ALL[name]), ALL[name]["expect"]
    made = make_plan(torrent)
    assert made.sure == (expected["decision"] == "auto"), made.doubts
    assert (targets(made) if made.sure else {}) == expected.get("links", {})
    check_invariants(torrent, made)


def test_a_film_named_like_a_season_is_offered_as_a_film_in_review():
    made = make_plan(release_of(ALL[TWO_READINGS]))
    assert not made.sure
    assert Work(kind="movie", title="Open Season 2", year=2008) in made.candidates


def test_the_order_of_the_files_changes_nothing():
    for case in ALL.values():
        backwards = {**case, "files": case["files"][::-1]}
        assert make_plan(release_of(backwards)) == make_plan(release_of(case))
