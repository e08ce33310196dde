"""Installs the programs that the tests run: `python -m tests.prepare [--browser]`."""

import sys

from pipeline.cli.launcher import programs
from pipeline.cli.launcher.errors import LaunchError

_MANAGERS = ("apt-get", "dnf", "pacman", "apk")
GIT = programs.Need("git", ("git",), dict.fromkeys((*_MANAGERS, "brew", "micromamba"), "git"))
CHROMIUM = programs.Need(
    "Chromium", ("chromium", "chromium-browser"), dict.fromkeys(_MANAGERS, "chromium")
)

if __name__ == "__main__":
    try:
        programs.ensure(
            [*programs.BY_SERVER.values(), *([GIT, CHROMIUM] if "--browser" in sys.argv else [])]
        )
    except LaunchError as error:
        sys.exit(str(error))
