"""GET /downloads: filters, search and paging."""

import pytest

from api.schemas import MAX_PAGE
from pipeline.lifecycle import transitions as moves
from tests.rig.swarm import dead_magnet
from tests.rig.web import staged, stuck

NAMES = ["Salt.Road.1987", "Солёная.Дорога", "100%25.Wool", "snake_case", "back%5Cslash", "Straße"]


@pytest.fixture(scope="module")
def listed(shared):
    for name in NAMES:
        staged(shared.stack, name)
    stuck(shared.stack, "Slow.Ferry")
    staged(shared.stack, "x", moves.ADDED, moves.CANCEL, display_name="Бумажные кометы")

    def titles(**query):
        return [
            each["title"] for each in shared.api.get("/downloads", params=query).json()["items"]
        ]

    return titles


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("sALT", ["Salt.Road.1987"]),
        ("  1987   road ", ["Salt.Road.1987"]),
        ("ДОРОГА", ["Солёная.Дорога"]),
        ("соленая", ["Солёная.Дорога"]),
        ("КОМЕТЫ", ["Бумажные кометы"]),
        ("STRASSE", ["Straße"]),
        ("%", ["100%.Wool"]),
        ("_", ["snake_case"]),
        ("\\", ["back\\slash"]),
        ("s_lt", []),
        ("salt\0", ["Salt.Road.1987"]),
        ("' OR true --", []),
    ],
)
def test_search_takes_words_literally_and_in_any_letter_case(listed, words, found):
    assert listed(q=words) == found


def test_search_finds_a_part_of_a_hash(listed, shared):
    assert listed(q=shared.stack.get(1).infohash_v1[5:25].upper()) == ["Salt.Road.1987"]


def test_a_group_and_a_state_filter_the_list(listed):
    assert listed(group="problem") == listed(state="stuck") == ["Slow.Ferry"]
    assert listed(group="closed", q="") == ["Бумажные кометы"]
    assert listed(group="done") == listed(group="active", state="stuck") == []


@pytest.mark.parametrize(
    "query", ["group=x", "state=x", "limit=0", "limit=x", "cursor=x", f"cursor={'9' * 5000}"],
    ids=lambda query: query[:12],
)  # fmt: skip
def test_a_bad_parameter_is_refused_by_name(shared, query):
    response = shared.api.get(f"/downloads?{query}")
    assert response.status_code == 422
    assert response.json()["detail"].startswith(query.partition("=")[0])


@pytest.mark.parametrize("id", ["0", "999", "-1", "x", "9" * 30, "²", "%00"])
def test_an_id_that_is_no_download_is_not_found(shared, id):
    assert shared.api.get(f"/downloads/{id}").status_code == 404
    assert shared.api.post(f"/downloads/{id}/cancel").status_code == 404
    assert shared.person.get(f"/downloads/{id}").status_code == 404


def test_pages_give_each_download_once_while_more_arrive_and_a_large_limit_is_capped(site):
    site.send("\n".join(dead_magnet()[1] for _ in range(MAX_PAGE)))
    staged(site.stack)
    first = site.api.get("/downloads", params={"limit": 10**30}).json()
    staged(site.stack)
    second = site.api.get("/downloads", params={"limit": 1, "cursor": first["next"]}).json()

    ids = [each["id"] for each in first["items"] + second["items"]]
    assert (ids, second["next"]) == (list(range(MAX_PAGE + 1, 0, -1)), None)
