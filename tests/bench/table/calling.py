"""The clients that do the timing. A heavy one would add to both sides and flatter the ratio."""

import http.client
import json
import os
import time
from contextlib import closing
from urllib.parse import quote, urlsplit

import psycopg
import qbittorrentapi

from tests.rig.stack import TOKEN
from tests.rig.waiting import wait_for

IDLE_SECONDS = 4  # servers close a connection that has been idle for a little longer


class Connection:
    def __init__(self, url, prefix, headers):
        self._http = http.client.HTTPConnection(urlsplit(url).netloc, timeout=120)
        self._prefix, self._headers = prefix, headers
        self._used_at = time.monotonic()

    def call(self, path, body=None):
        if time.monotonic() - self._used_at > IDLE_SECONDS:
            self._http.close()
        content = body and json.dumps(body).encode()
        self._http.request("POST" if body else "GET", self._prefix + path, content, self._headers)
        reply = self._http.getresponse()
        content, self._used_at = reply.read(), time.monotonic()
        assert reply.status < 300, (reply.status, content)
        return content

    def submit(self, source):
        return self.call("/downloads", {"source": source})


def to_api(url):
    headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
    return Connection(url, "/api/v1", headers)


def to_qbittorrent(qb):
    return Connection(qb.url, "/api/v2", {"Cookie": qb.cookie})


def library_client(qb):
    """qbittorrent-api as it comes, logged in."""
    client = qbittorrentapi.Client(qb.url, username=qb.username, password=qb.password)
    client.auth_log_in()
    return client


def until_listed(connection, id):
    deadline = time.monotonic() + 60
    while connection.call(f"/torrents/info?hashes={id}") == b"[]":
        assert time.monotonic() < deadline, f"{id} was never listed"
        time.sleep(0.0005)


def until_all(deployment, state, count):
    query = "SELECT count(*) FROM downloads WHERE state = %s"
    with closing(psycopg.connect(deployment.database_url, autocommit=True)) as database:
        wait_for(lambda: database.execute(query, [state]).fetchone()[0] >= count, state, 300)


def new_magnet():
    """(hash, link). It has a name for the namer to read, and no two have the same."""
    id = os.urandom(20).hex()
    word = id[:8].translate(str.maketrans("0123456789", "ghiklmnopr")).title()
    name = f"The.{word}.Orchard.2019.1080p.BluRay.x264-GRP"
    return id, f"magnet:?xt=urn:btih:{id}&dn={quote(name)}&xl=8589934592"


def milliseconds(action, *arguments):
    began = time.perf_counter()
    action(*arguments)
    return (time.perf_counter() - began) * 1000
