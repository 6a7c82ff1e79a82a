"""Stores that the real migrations made once in a process, and not once for each test."""

import secrets
import tempfile
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

import psycopg

from sync_hermes.app.migrations import HEAD, VERSION_TABLE, migrate
from sync_hermes.core.database import SQLITE_FILE, Database
from sync_hermes.core.settings import Settings
from tests.needs import postgresql_url

# Each row has the transaction that last wrote it, so any change to the schema shows.
_DEFINITIONS = """
    WITH ours AS (SELECT oid, xmin FROM pg_class WHERE relnamespace = %(schema)s::regnamespace)
    SELECT xmin::text FROM ours
    UNION ALL SELECT a.xmin::text FROM pg_attribute a JOIN ours ON ours.oid = attrelid
    UNION ALL SELECT t.xmin::text FROM pg_trigger t JOIN ours ON ours.oid = tgrelid
    UNION ALL SELECT c.xmin::text FROM pg_constraint c JOIN ours ON ours.oid = conrelid
    ORDER BY 1
"""
_RELATIONS = """
    SELECT relname, relkind, pg_relation_size(oid) FROM pg_class
    WHERE relnamespace = %(schema)s::regnamespace
"""
# Dead rows in a larger table would slow the tests that follow. A limit on the whole schema would
# depend on how many tables and indexes the product has.
_MOST_BYTES_IN_A_TABLE = 4 << 20

_spares = []


@contextmanager
def empty_schema():
    """Gives a URL that leads to a new PostgreSQL schema."""
    url, name = postgresql_url(), _new_name()
    with psycopg.connect(url, autocommit=True) as admin:
        admin.execute(f"CREATE SCHEMA {name}")
        try:
            # No test stops PostgreSQL, so none can tell when a commit reaches its disk.
            options = f"-csearch_path%3D{name}%20-csynchronous_commit%3Doff"
            yield f"{url}{'&' if '?' in url else '?'}options={options}"
        finally:
            admin.execute(f"DROP SCHEMA IF EXISTS {name} CASCADE")


@contextmanager
def migrated(settings):
    """Fills an empty store with empty tables. One that is in use is left as it is."""
    if settings.database_url:
        with _migrated_schema(settings):
            yield settings
        return
    path = settings.home / SQLITE_FILE
    if not path.exists():
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        path.write_bytes(_migrated_file())
    yield settings


def drop_spares():
    while _spares:
        with psycopg.connect(postgresql_url(), autocommit=True) as admin:
            admin.execute(f"DROP SCHEMA {_spares.pop()} CASCADE")


@cache
def _migrated_file():
    with tempfile.TemporaryDirectory() as home:
        _migrate(Settings(Path(home)))
        return Path(home, SQLITE_FILE).read_bytes()


@contextmanager
def _migrated_schema(settings):
    """A schema is slow to make and to drop, so one test's is emptied for the next.

    It changes its name between them, which leaves behind any thread that outlives its test.
    """
    with psycopg.connect(settings.database_url, autocommit=True) as db:
        [name] = db.execute("SELECT current_schema()").fetchone()
        schema = {"schema": name}
        if db.execute(_RELATIONS, schema).fetchall():
            yield
            return
        if _spares:
            db.execute(f"DROP SCHEMA {name}; ALTER SCHEMA {_spares.pop()} RENAME TO {name}")
        else:
            _migrate(settings)
            made = db.execute(_RELATIONS, schema)
            filled = [one for one, kind, size in made if kind == "r" and size]
            assert filled == [VERSION_TABLE], "emptying would lose the rows that a migration adds"
        definitions = db.execute(_DEFINITIONS, schema).fetchall()
        yield
        relations = db.execute(_RELATIONS, schema).fetchall()
        is_small = max(size for *_, size in relations) <= _MOST_BYTES_IN_A_TABLE
        if is_small and db.execute(_DEFINITIONS, schema).fetchall() == definitions:
            _keep(db, name, relations)


def _keep(db, name, relations):
    """Empties the schema and sets it aside, unless its test has changed its version."""
    tables = [one for one, kind, _ in relations if kind == "r" and one != VERSION_TABLE]
    sequences = [one for one, kind, _ in relations if kind == "S"]
    if db.execute(f"TABLE {VERSION_TABLE}").fetchall() != [(HEAD,)]:
        return
    spare = _new_name()
    # In one statement, since foreign keys are checked at its end.
    deletions = ", ".join(f'"{one} gone" AS (DELETE FROM "{one}")' for one in tables)
    with db.transaction():
        db.execute(f"LOCK {', '.join(tables)} IN EXCLUSIVE MODE")
        db.execute(f"WITH {deletions} SELECT")
        db.execute("SELECT setval(one, 1, false) FROM unnest(%s::text[]) one", [sequences])
        db.execute(f"ALTER SCHEMA {name} RENAME TO {spare}")
    _spares.append(spare)


def _migrate(settings):
    with closing(Database(settings)) as database:
        migrate(database)


def _new_name():
    return f"sync_test_{secrets.token_hex(6)}"
