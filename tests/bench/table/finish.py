"""From the moment qBittorrent shows a torrent finished until the API shows it `done`.

The downloads are slowed to last up to half a minute, so most are no longer "just added".
"""

import json
import random
import time

from tests.bench.table import calling
from tests.bench.table.figures import Figure, p50, p95
from tests.rig.deployment import Deployment
from tests.rig.qbittorrent import COMPLETE
from tests.rig.swarm import Seeder, make_torrent
from tests.soak.stories import write_stories

DOWNLOADS = 40
BYTES_A_SECOND = 100_000
SECONDS = 5, 30


def measure():
    chance = random.Random(1)
    with Deployment() as deployment:
        torrents = []
        for story in write_stories(1, DOWNLOADS):  # films and season packs
            each = int(chance.uniform(*SECONDS) * BYTES_A_SECOND / len(story.targets))
            torrents.append(make_torrent(deployment.home, dict.fromkeys(story.targets, each)))
        seeder = deployment.enter_context(Seeder(*torrents))
        deployment.worker()
        api, qb = calling.to_api(deployment.web().url), deployment.qb
        for torrent in torrents:
            api.submit(torrent.magnet())
            qb.wait_state(torrent.id)
            qb.call("torrents/setDownloadLimit", hashes=torrent.id, limit=BYTES_A_SECOND)
            qb.connect(torrent.id, seeder)
        waits = _waits(api, calling.to_qbittorrent(qb))
    return [
        Figure("qBittorrent shows it finished, until done, p95", "s", p95(waits), at_most=1.5),
        Figure("  p50", "s", p50(waits)),
    ]


def _waits(api, qb):
    finished, done, deadline = {}, {}, time.monotonic() + 180
    while len(done) < DOWNLOADS:
        assert time.monotonic() < deadline, f"only {len(done)} became done"
        now = time.monotonic()
        for row in json.loads(qb.call("/torrents/info?filter=completed")):
            if row["state"] in COMPLETE:
                finished.setdefault(row["hash"], now)
        for item in json.loads(api.call("/downloads?state=done"))["items"]:
            done.setdefault(item["infohash_v1"], time.monotonic())
        time.sleep(0.04)
    return [done[id] - finished.get(id, done[id]) for id in done]
