import subprocess
import sys
from pathlib import Path

import psycopg
import pytest

from tests.rig.qbittorrent import COMPLETE
from tests.rig.swarm import Seeder, make_torrent
from tests.rig.waiting import free_port


def test_two_test_processes_are_never_given_the_same_port():
    ours = {free_port() for _ in range(400)}
    script = "from tests.rig.waiting import *; print(*(free_port() for _ in range(400)))"
    output = subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[2])
    assert len(ours | set(map(int, output.split()))) == 800


def test_postgres_keeps_its_rows_through_a_crash_and_knows_cyrillic(postgres, database_url):
    with psycopg.connect(database_url) as connection:
        connection.execute("CREATE TABLE films AS SELECT 'СОЛЯРИС' AS title")
    postgres.stop(kill=True)
    with pytest.raises(psycopg.OperationalError):
        psycopg.connect(database_url)
    postgres.start()
    with psycopg.connect(database_url) as connection:
        assert connection.execute("SELECT lower(title) FROM films").fetchone() == ("солярис",)


def test_qbittorrent_downloads_from_the_seeder(qbittorrent, tmp_path):
    torrent = make_torrent(tmp_path, {"Rig/a.mkv": 100_000, "Rig/a.srt": b"hello"}, "hybrid")
    with Seeder(torrent) as seeder:
        qbittorrent.add(torrent.magnet(peer=seeder.address))
        qbittorrent.wait_state(torrent.id, *COMPLETE)
    assert (qbittorrent.downloads / "Rig/a.srt").read_bytes() == b"hello"
    qbittorrent.call("torrents/delete", hashes=torrent.id, deleteFiles="true")
