from pathlib import Path

import pytest

from pipeline.clients.errors import ServiceError
from pipeline.clients.jellyfin import Jellyfin
from pipeline.settings import JellyfinSettings
from tests.standins.jellyfin import JellyfinStandIn

ROOTS = [Path("/tank/movies"), Path("/tank/series")]


@pytest.fixture
def server():
    with JellyfinStandIn(
        libraries={"Films": ["/media/movies/"], "TV": ["/media/series"]}
    ) as server:
        yield server


def client(server, **settings):
    defaults = {"url": server.url, "api_key": server.api_key, "path_map": {"/media": "/tank"}}
    return Jellyfin(JellyfinSettings(**defaults | settings))


def test_each_folder_is_reported_once_as_jellyfin_sees_it(server):
    film = ROOTS[0] / "Брат 2 (2000)"
    client(server).refresh([film, ROOTS[1] / "The Wire", film])
    assert server.refreshed == ["/media/movies/Брат 2 (2000)", "/media/series/The Wire"]
    assert len(server.requests) == 1


def test_no_folders_make_no_request(server):
    client(server).refresh([])
    assert server.requests == []


def test_a_wrong_key_says_where_to_get_one(server):
    jellyfin = client(server, api_key="wrong")
    with pytest.raises(ServiceError, match="Dashboard"):
        jellyfin.refresh(ROOTS)
    assert "jellyfin.api_key" in str(jellyfin.check(ROOTS))


def test_check_passes_when_the_roots_lie_in_jellyfins_libraries(server):
    assert client(server).check(ROOTS) is None
    assert client(server).check([ROOTS[0] / "new"]) is None


def test_check_shows_both_sides_of_a_wrong_path_map(server):
    finding = str(client(server, path_map={}).check(ROOTS))
    assert all(part in finding for part in ("/tank/movies", "/media/series", "jellyfin.path_map"))
    assert "/media/series2" in str(client(server).check([Path("/tank/series2")]))


def test_check_notices_an_empty_jellyfin_and_another_program(server):
    server.libraries = {}
    assert "no library" in str(client(server).check(ROOTS))
    server.fail(200, body=b"<html>Router</html>")
    assert "jellyfin.url" in str(client(server).check(ROOTS))
