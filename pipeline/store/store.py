"""Every part of the store over one pool."""

from collections.abc import Collection

from pipeline.lifecycle.reconciling import IncidentKind
from pipeline.lifecycle.states import GAVE_UP, RECOVERABLE, WATCHED, State
from pipeline.store.database import Database
from pipeline.store.downloads import Downloads
from pipeline.store.incidents import Incidents
from pipeline.store.journal import Journal
from pipeline.store.leases import Leases
from pipeline.store.logins import Logins
from pipeline.store.notifications import Channel, Notifications
from pipeline.store.owners import Owners
from pipeline.store.plans import Plans
from pipeline.store.refreshes import Refreshes
from pipeline.store.search import Search


class Store:
    def __init__(self, database: Database, channels: Collection[Channel] = ()) -> None:
        self.database = database
        self.transaction = database.transaction
        self.notifications = Notifications(database, channels)
        self.downloads = Downloads(database, self.notifications)
        self.owners = Owners(database, self.downloads)
        self.leases = Leases(database, self.downloads)
        self.incidents = Incidents(database, self.notifications)
        self.search = Search(database)
        self.plans = Plans(database)
        self.journal = Journal(database)
        self.refreshes = Refreshes(database)
        self.logins = Logins(database)

    def ping(self) -> None:
        self.database.run("SELECT FROM downloads LIMIT 0")

    def unfinished_work(self) -> list[tuple[str, int | None]]:
        """Each actor that the rows show to be needed, with its download if it takes one."""
        rows = self.database.rows(
            """
            SELECT 'catch' AS actor, id FROM downloads WHERE state = %(catched)s
            UNION ALL SELECT 'settle', id FROM downloads WHERE owes <> '{}'
            UNION ALL SELECT 'plan', id FROM plans JOIN downloads ON id = download_id
                WHERE NOT settled AND state = ANY(%(watched)s)
            UNION ALL SELECT 'recover', NULL WHERE EXISTS (SELECT FROM downloads
                WHERE state = ANY(%(gave_up)s) AND error_code = ANY(%(recoverable)s) AND owner)
            UNION ALL SELECT 'notify', NULL WHERE EXISTS (SELECT FROM deliveries
                WHERE channel = 'webhook' AND next_at <= now())
            UNION ALL SELECT 'refresh', NULL WHERE EXISTS (SELECT FROM refreshes
                WHERE next_at <= now())
            UNION ALL SELECT 'reconcile', NULL WHERE EXISTS (SELECT FROM incidents
                WHERE kind = ANY(%(losses)s))
            """,
            {
                "catched": State.CATCHED,
                "watched": sorted(WATCHED),
                "gave_up": sorted(GAVE_UP),
                "recoverable": sorted(RECOVERABLE),
                "losses": [IncidentKind.UNMOUNTED, IncidentKind.VANISHED],
            },
        )
        return [(row["actor"], row["id"]) for row in rows]
