"""Installs the programs that the tests run: `python -m tests.prepare [--browser]`."""

import sys

from pipeline.cli.launcher import programs
from pipeline.cli.launcher.errors import LaunchError

_MANAGERS = ("apt-get", "dnf", "pacman", "apk")
CHROMIUM = programs.Need(
    "Chromium", ("chromium", "chromium-browser"), dict.fromkeys(_MANAGERS, "chromium")
)

if __name__ == "__main__":
    extra = [CHROMIUM] if "--browser" in sys.argv else []
    try:
        programs.ensure([*programs.BY_SERVER.values(), *extra], replaceable=False)
    except LaunchError as error:
        sys.exit(str(error))
