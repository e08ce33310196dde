"""Copies every table to and from a zip archive, with no need for a matching pg_dump.

An archive holds `database.json` (the migrations, columns and sequences) and, for each table, its
rows in COPY's text format, which every version of Postgres reads.
"""

import tempfile
import uuid
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import psycopg
from psycopg.sql import SQL, Composed, Identifier
from pydantic import BaseModel

from pipeline.store import migrate

Connection = psycopg.Connection[Any]

MANIFEST = "database.json"
_DEADLOCK_ATTEMPTS = 5

# Every table of the current schema but the ledger, with the columns that can be written.
_TABLES = """
SELECT relname::text, array_agg(attname::text ORDER BY attnum)
FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
WHERE relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
  AND relkind = 'r' AND relname <> 'schema_migrations'
  AND has_table_privilege(pg_class.oid, 'SELECT')
  AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
GROUP BY relname ORDER BY relname"""

# How far each sequence that has been used has come.
_SEQUENCES = """
SELECT sequencename::text, last_value FROM pg_sequences
WHERE schemaname = current_schema() AND last_value IS NOT NULL"""

# Moves a sequence on, if this schema has it. Never back: an id that was given out stays used.
_ADVANCE = """
SELECT setval(format('%%I.%%I', schemaname, sequencename), greatest(last_value, %s))
FROM pg_sequences WHERE schemaname = current_schema() AND sequencename = %s"""

# The foreign keys of these tables, as the SQL that would make them again.
_FOREIGN_KEYS = """
SELECT relname::text, conname::text, pg_get_constraintdef(pg_constraint.oid)
FROM pg_constraint JOIN pg_class ON pg_class.oid = conrelid
WHERE contype = 'f' AND relname = ANY(%s)
  AND relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())"""


class Manifest(BaseModel):
    migrations: dict[str, str]
    tables: dict[str, list[str]]
    sequences: dict[str, int]
    downloads: int


class DatabaseNotEmpty(Exception):
    pass


def dump(database_url: str, archive: ZipFile) -> Manifest:
    """Write one consistent snapshot, without holding up a running Magshelf."""
    with _connect(database_url) as connection:
        migrate.lock_schema(connection)
        connection.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        with connection.transaction():
            return _dump(connection, archive)


def restore(
    database_url: str, archive: ZipFile, *, replace: bool, scripts: dict[str, str] | None = None
) -> Manifest:
    """Load an archive from this release or an older one, in one transaction."""
    scripts = scripts or migrate.shipped()
    migrate.pending(read_manifest(archive).migrations, scripts)
    with _connect(database_url) as connection, tempfile.TemporaryFile() as scratch:
        migrate.lock_schema(connection)
        if not replace:
            _require_empty(connection)
        migrate.apply(connection, scripts)
        with ZipFile(scratch, "w", ZIP_DEFLATED, compresslevel=1) as upgraded:
            manifest = _upgrade(connection, archive, upgraded, scripts)
            for attempts_left in reversed(range(_DEADLOCK_ATTEMPTS)):
                try:
                    with connection.transaction():
                        connection.execute(SQL("LOCK TABLE {}").format(_names(*manifest.tables)))
                        if not replace:
                            _require_empty(connection)
                        _load(connection, upgraded)
                    break
                except psycopg.errors.DeadlockDetected:  # with a worker that is running
                    if not attempts_left:
                        raise
        connection.execute(SQL("ANALYZE {}").format(_names(*manifest.tables)))
    return manifest


def read_manifest(archive: ZipFile) -> Manifest:
    return Manifest.model_validate_json(archive.read(MANIFEST))


def _connect(database_url: str) -> Connection:
    connection = psycopg.connect(
        database_url, autocommit=True, connect_timeout=10, client_encoding="utf8"
    )
    connection.execute("SET DateStyle = ISO; SET IntervalStyle = postgres")
    connection.prepare_threshold = None
    return connection


def _count_downloads(connection: Connection) -> int:
    if "downloads" not in dict(connection.execute(_TABLES).fetchall()):
        return 0
    return int(connection.execute("SELECT count(*) FROM downloads").fetchall()[0][0])


def _require_empty(connection: Connection) -> None:
    if count := _count_downloads(connection):
        raise DatabaseNotEmpty(
            f"The database is not empty (downloads: {count}), so nothing was restored. "
            "Restore into a new MAGSHELF_HOME, or add --force to replace all that it holds."
        )


def _upgrade(
    connection: Connection, archive: ZipFile, upgraded: ZipFile, scripts: dict[str, str]
) -> Manifest:
    """Write the archive again in today's schema, by way of a schema that is rolled back.

    This also proves all of it readable before any real table is locked, and leaves out another
    program's tables if the database was shared.
    """
    known = read_manifest(archive).migrations
    with connection.transaction(force_rollback=True):
        schema = f"restoring_{uuid.uuid4().hex}"
        connection.execute(
            SQL(
                "CREATE SCHEMA {0}; "
                "CREATE TABLE {0}.schema_migrations (LIKE schema_migrations INCLUDING ALL)"
            ).format(Identifier(schema))
        )
        connection.execute(
            "SELECT set_config('search_path', %s || ', ' || current_setting('search_path'), true)",
            [schema],
        )
        migrate.apply(connection, {name: scripts[name] for name in scripts if name in known})
        _load(connection, archive)
        migrate.apply(connection, scripts)
        return _dump(connection, upgraded)


def _dump(connection: Connection, archive: ZipFile) -> Manifest:
    manifest = Manifest(
        migrations=migrate.applied(connection),
        tables=dict(connection.execute(_TABLES).fetchall()),
        sequences=dict(connection.execute(_SEQUENCES).fetchall()),
        downloads=_count_downloads(connection),
    )
    archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))
    for table, columns in manifest.tables.items():
        statement = SQL("COPY {} ({}) TO STDOUT").format(Identifier(table), _names(*columns))
        with (
            archive.open(f"tables/{table}", "w", force_zip64=True) as member,
            connection.cursor().copy(statement) as rows,
        ):
            for row in rows:
                member.write(row)
    return manifest


def _load(connection: Connection, archive: ZipFile) -> None:
    manifest = read_manifest(archive)
    present = dict(connection.execute(_TABLES).fetchall())
    tables = [table for table in manifest.tables if table in present]
    if not tables:
        return

    def alter(table: str, change: SQL | Composed) -> None:
        connection.execute(SQL("ALTER TABLE {} {}").format(Identifier(table), change))

    # Rows go in as they were: in any order of tables, and with no trigger adding to them.
    foreign_keys = connection.execute(_FOREIGN_KEYS, [tables]).fetchall()
    for table, name, _ in foreign_keys:
        alter(table, SQL("DROP CONSTRAINT {}").format(Identifier(name)))
    for table in tables:
        alter(table, SQL("DISABLE TRIGGER USER"))
        connection.execute(SQL("TRUNCATE {}").format(Identifier(table)))
        columns = _names(*manifest.tables[table])
        statement = SQL("COPY {} ({}) FROM STDIN").format(Identifier(table), columns)
        with archive.open(f"tables/{table}") as member, connection.cursor().copy(statement) as rows:
            while chunk := member.read(1 << 20):
                rows.write(chunk)
        alter(table, SQL("ENABLE TRIGGER USER"))
    for table, name, definition in foreign_keys:
        alter(table, SQL("ADD CONSTRAINT {} {}").format(Identifier(name), SQL(definition)))
    for name, value in manifest.sequences.items():
        connection.execute(_ADVANCE, [value, name])


def _names(*names: str) -> Composed:
    return SQL(", ").join(map(Identifier, names))
