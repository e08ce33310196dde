"""From a link to the library, through a real qBittorrent and a real seeder."""

import pytest

FILM = "The.Quiet.Harbor.2021.1080p.BluRay.x264-OWL.mkv"
SHELVED_FILM = "movies/The Quiet Harbor (2021)/The Quiet Harbor (2021).mkv"


def test_a_film_sent_as_a_magnet_ends_as_the_same_inode_in_the_library(stack):
    id, _ = stack.start().fetch({FILM: 300_000})

    assert stack.states(id) == ["catched", "downloading", "completed", "done"]
    assert stack.tree() == [SHELVED_FILM]
    assert (stack.library / SHELVED_FILM).samefile(stack.downloaded(id, FILM))
    assert stack.events(id) == ["done"]


@pytest.mark.parametrize("kind", ["v1", "v2", "hybrid"])
def test_a_season_pack_sent_as_a_file_is_linked_episode_by_episode(stack, kind):
    files = {f"Tin.Orchard.S01.1080p/Tin.Orchard.S01E0{n}.1080p.mkv": 100_000 for n in (1, 2, 3)}
    torrent = stack.torrent(files, kind)
    id = stack.start().submit(torrent.data)
    stack.wait(id, "downloading")
    stack.qb.connect(torrent.id, stack.seeder(torrent))
    stack.wait(id, "done")

    shelved = [f"series/Tin Orchard/Season 01/Tin Orchard S01E0{n}.mkv" for n in (1, 2, 3)]
    assert stack.tree() == shelved
    for source, target in zip(files, shelved, strict=True):
        assert (stack.library / target).samefile(stack.downloaded(id, source))


@pytest.mark.parametrize("unfinished_apart", [False, True])
def test_two_torrents_with_the_same_file_names_leave_each_other_untouched(stack, unfinished_apart):
    preferences = '{"temp_path_enabled": %s, "temp_path": "%s"}'
    stack.qb.call(
        "app/setPreferences",
        json=preferences % (str(unfinished_apart).lower(), stack.home / "unfinished"),
    )
    try:
        torrents = [stack.torrent({FILM: 300_000}) for _ in range(2)]
        seeder = stack.seeder(*torrents)
        ids = [stack.submit(torrent.magnet(peer=seeder.address)) for torrent in torrents]
        stack.start()
        for id in ids:
            stack.wait(id, "done")
    finally:
        stack.qb.call("app/setPreferences", json='{"temp_path_enabled": false}')

    originals = [(torrent.root / FILM).read_bytes() for torrent in torrents]
    assert [stack.downloaded(id, FILM).read_bytes() for id in ids] == originals
    assert sorted((stack.library / path).read_bytes() for path in stack.tree()) == sorted(originals)
