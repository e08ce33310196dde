"""How each Procfile process begins."""

import sys

import psycopg

from pipeline.logs import configure_logging
from pipeline.services import Services, connect
from pipeline.settings import SettingsError, load_settings
from pipeline.store.migrate import MigrationError, migrate


def start(*, worker: bool = False) -> Services:
    """Load the settings and bring the schema up to date, or exit saying why not."""
    try:
        settings = load_settings()
        configure_logging(settings)
        migrate(settings.database_dsn)
        return connect(settings, worker=worker)
    except (SettingsError, MigrationError) as error:
        sys.exit(str(error))
    except psycopg.OperationalError:
        sys.exit("Postgres does not answer. Check that it runs and that database_url is right.")
