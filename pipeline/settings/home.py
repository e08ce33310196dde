"""What Magshelf keeps in the home folder: the token and the private servers' addresses."""

import fcntl
import json
import os
import secrets
import tempfile
from pathlib import Path
from typing import Any

from pipeline.settings.model import default_home

CONFIG = "config.toml"
TOKEN = "token"
SERVERS = "servers.json"


def find_home() -> Path:
    chosen = os.environ.get("MAGSHELF_HOME", "").strip()
    return Path(chosen).expanduser().absolute() if chosen else default_home()


def kept_token(home: Path) -> str:
    """The API token. Of several processes that start at once, the first one makes it."""
    home.mkdir(parents=True, exist_ok=True)
    with open(
        os.open(home / TOKEN, os.O_RDWR | os.O_CREAT, 0o600), "r+", encoding="utf-8-sig"
    ) as f:
        fcntl.flock(f, fcntl.LOCK_EX)
        if not (token := f.read().strip()):
            token = secrets.token_hex(24)
            os.pwrite(f.fileno(), f"{token}\n".encode(), 0)
            os.fsync(f.fileno())
        return token


def recorded_servers(home: Path) -> dict[str, Any]:
    """The settings that reach each private server, by the server's name."""
    try:
        recorded: dict[str, Any] = json.loads((home / SERVERS).read_bytes())
    except FileNotFoundError:
        return {}
    return recorded


def record_server(home: Path, name: str, settings: dict[str, Any]) -> None:
    write_private(home / SERVERS, json.dumps(recorded_servers(home) | {name: settings}, indent=2))


def write_private(path: Path, content: str) -> None:
    """Replace a file in one step, with one that only its owner can read."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=path.parent, delete=False) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    os.replace(file.name, path)
