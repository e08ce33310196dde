"""Waiting for a condition, and ports that stay ours."""

import fcntl
import os
import random
import socket
import tempfile
import threading
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar

HOST = "127.0.0.1"

T = TypeVar("T")

# Below the range from which Linux and macOS give ports to outgoing connections, so none of
# those takes a server's port while it restarts.
_PORTS = range(12_000, 32_000)
_unused = iter(random.SystemRandom().sample(_PORTS, len(_PORTS)))
_choosing = threading.Lock()


def wait_for(probe: Callable[[], T | None], what: str, timeout: float = 30) -> T:
    """Poll until `probe` returns something true, and return that."""
    deadline = time.monotonic() + timeout
    pause = 0.005
    while not (value := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout}s for {what}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.05)
    return value


def free_port() -> int:
    """A loopback port that no other test run is given for as long as this process lives."""
    with _choosing:
        for port in _unused:
            try:
                fcntl.lockf(_claims(), fcntl.LOCK_EX | fcntl.LOCK_NB, 1, port)
                with socket.socket() as sock:
                    sock.bind((HOST, port))
            except OSError:
                continue
            return port
    raise RuntimeError(f"no port is left in {_PORTS}")


@cache
def _claims() -> int:
    """A file in which a lock on byte N claims port N. The kernel frees it when we exit."""
    path = Path(tempfile.gettempdir()) / f"magshelf-test-ports-{os.getuid()}"
    return os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
