import io
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import psycopg
import pytest

from pipeline.store import backup
from pipeline.store.migrate import MigrationError, migrate, shipped

FIRST = """
CREATE TABLE downloads (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text, data bytea, size int GENERATED ALWAYS AS (length(data)) STORED);
CREATE TABLE children (parent bigint REFERENCES downloads);
CREATE FUNCTION adopt() RETURNS trigger LANGUAGE plpgsql AS
    'BEGIN INSERT INTO children VALUES (NEW.id); RETURN NULL; END';
CREATE TRIGGER adopt AFTER INSERT ON downloads FOR EACH ROW EXECUTE FUNCTION adopt();
"""
SECOND = "ALTER TABLE downloads RENAME name TO title; UPDATE downloads SET title = title || '%'"
NAME = "Солярис\t\\N\n\\.\n'"


@pytest.fixture
def release(tmp_path):
    """The migrations' folder of a release that has these scripts."""

    def release(*scripts):
        folder = tmp_path / str(hash(scripts))
        folder.mkdir(exist_ok=True)
        for number, script in enumerate(scripts, 1):
            (folder / f"{number:04}_step.sql").write_text(script)
        return folder

    return release


@pytest.fixture
def other_url(postgres):
    url = postgres.create_database()
    yield url
    postgres.drop_database(url)


@pytest.fixture
def archive(other_url, release):
    """Of a first release's database, which another program shares."""
    migrate(other_url, folder=release(FIRST))
    query(other_url, "INSERT INTO downloads (name, data) VALUES (%s, %s)", NAME, b"\0\xff")
    query(other_url, "CREATE TABLE foreign_table AS SELECT 1 AS n")
    with ZipFile(io.BytesIO(), "w") as archive:
        backup.dump(other_url, archive)
        yield archive


def query(url, statement, *parameters):
    with psycopg.connect(url) as connection:
        cursor = connection.execute(statement, parameters or None)
        return cursor.fetchall() if cursor.description else None


def test_processes_that_start_together_apply_each_migration_once(database_url):
    with ThreadPoolExecutor(4) as pool:
        applied = [name for names in pool.map(migrate, [database_url] * 4) for name in names]
    assert applied == list(shipped())


def test_a_migration_that_fails_leaves_nothing_of_itself(database_url, release):
    with pytest.raises(psycopg.errors.DivisionByZero):
        migrate(database_url, folder=release(FIRST, f"{SECOND}; SELECT 1 / 0"))
    assert migrate(database_url, folder=release(FIRST, SECOND)) == ["0002_step"]


def test_a_newer_schema_and_an_edited_migration_are_refused(database_url, release):
    migrate(database_url, folder=release(FIRST, SECOND))
    with pytest.raises(MigrationError, match="newer Magshelf"):
        migrate(database_url, folder=release(FIRST))
    with pytest.raises(MigrationError, match="0002_step differs"):
        migrate(database_url, folder=release(FIRST, "SELECT 1"))


def test_a_backup_from_an_older_schema_is_restored_and_migrated(archive, database_url, release):
    backup.restore(database_url, archive, replace=False, scripts=shipped(release(FIRST, SECOND)))
    assert query(database_url, "TABLE downloads") == [(1, f"{NAME}%", b"\0\xff", 2)]
    assert query(database_url, "INSERT INTO downloads DEFAULT VALUES RETURNING id") == [(2,)]
    assert query(database_url, "TABLE children") == [(1,), (2,)]
    with pytest.raises(psycopg.errors.ForeignKeyViolation):
        query(database_url, "INSERT INTO children VALUES (9)")


def test_a_backup_from_a_newer_schema_is_refused(archive, database_url):
    with pytest.raises(MigrationError, match="newer Magshelf"):
        backup.restore(database_url, archive, replace=True, scripts={"0000_old": "SELECT 1"})


def test_downloads_are_replaced_only_when_asked_and_other_tables_never(archive, other_url, release):
    scripts = shipped(release(FIRST))
    query(other_url, "INSERT INTO downloads DEFAULT VALUES; UPDATE foreign_table SET n = 2")
    with pytest.raises(backup.DatabaseNotEmpty):
        backup.restore(other_url, archive, replace=False, scripts=scripts)
    assert query(other_url, "SELECT id FROM downloads") == [(1,), (2,)]
    backup.restore(other_url, archive, replace=True, scripts=scripts)
    assert query(other_url, "SELECT id FROM downloads") == [(1,)]
    assert query(other_url, "TABLE foreign_table") == [(2,)]
