"""The Procfile's `bot` process."""

import signal
import sys

import structlog

from pipeline.logs import configure_logging
from pipeline.settings import SettingsError, load_settings


def main() -> None:
    try:
        settings = load_settings()
    except SettingsError as error:
        sys.exit(str(error))
    if settings.telegram.token is None:
        # Exiting would make a Procfile runner stop the other processes too.
        stops = {signal.SIGTERM, signal.SIGINT}
        signal.pthread_sigmask(signal.SIG_BLOCK, stops)
        configure_logging(settings)
        structlog.get_logger().info("the bot is off: telegram.token is not set")
        signal.sigwait(stops)


if __name__ == "__main__":
    main()
