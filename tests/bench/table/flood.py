"""A thousand magnets until all are `downloading`, in turns with qbittorrent-api.

Each turn has new servers. Magshelf gets them one to a request, as the baseline sends them.
"""

from tests.bench.table import calling
from tests.bench.table.figures import Figure, p50
from tests.rig.deployment import Deployment

ROUNDS, MAGNETS = 3, 1000


def measure():
    ours, floor = zip(*((_seconds(_ours), _seconds(_direct)) for _ in range(ROUNDS)), strict=True)
    return [Figure("1,000 magnets, all downloading", "s", p50(ours), p50(floor), at_most=5)]


def _seconds(side):
    with Deployment() as deployment:
        send_all = side(deployment)
        send_all([calling.new_magnet()])  # logs in, and loads what loads on first use
        took = calling.milliseconds(send_all, [calling.new_magnet() for _ in range(MAGNETS)])
        assert len(deployment.qb.call("torrents/info").json()) == 1 + MAGNETS
    return took / 1000


def _ours(deployment):
    deployment.worker()
    api, sent = calling.to_api(deployment.web().url), []

    def send_all(magnets):
        sent.extend(api.submit(magnet) for _, magnet in magnets)
        calling.until_all(deployment, "downloading", len(sent))

    return send_all


def _direct(deployment):
    client = calling.library_client(deployment.qb)

    def send_all(magnets):
        for _, magnet in magnets:
            client.torrents_add(magnet)
        calling.until_listed(calling.to_qbittorrent(deployment.qb), magnets[-1][0])

    return send_all
