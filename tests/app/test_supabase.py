"""A PostgreSQL of the tests' own, with the roles and grants that Supabase gives its API."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg
import pytest

from sync_hermes.app.migrations import upgrade_to
from sync_hermes.core.database import Database
from sync_hermes.core.settings import Settings
from tests.faults.scratch import own_postgresql
from tests.support.samples import row
from tests.support.site import command

AS_ON_SUPABASE = """
    DROP SCHEMA IF EXISTS public, sync CASCADE;
    CREATE SCHEMA public;
    GRANT USAGE ON SCHEMA public TO anon, authenticated;
    ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON TABLES TO anon, authenticated;
"""
SCHEMAS_IN_USE = "SELECT DISTINCT schemaname FROM pg_tables WHERE schemaname IN ('public', 'sync')"
OPEN_TO_THE_API = """
    SELECT tablename FROM pg_tables WHERE schemaname = 'public'
    AND has_table_privilege('anon', schemaname || '.' || tablename, 'SELECT, INSERT, DELETE')
"""


@pytest.fixture(scope="module")
def url():
    with TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        with own_postgresql(Path(folder, "pg")) as server:
            with psycopg.connect(server.url) as admin:
                admin.execute("CREATE ROLE anon; CREATE ROLE authenticated")
            yield server.url


@pytest.fixture
def admin(url):
    with psycopg.connect(url, autocommit=True) as admin:
        admin.execute(AS_ON_SUPABASE)
        yield admin


def start(url, **options):
    return command("team", "list", env={"SYNC_DATABASE_URL": url}, **options)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "API can reach the schema 'public'"),
        ("&options=-csearch_path%3Dsync", "not in the schema 'sync'"),
        ("&options=--search_path%3Dsync,public", "not in the schema 'sync'"),
    ],
)
def test_no_table_is_made_in_an_exposed_schema_or_in_another_than_was_named(
    url, admin, options, cause
):
    done = start(url + options, check=False)

    assert (done.returncode, cause in done.stderr) == (1, True)
    assert admin.execute(SCHEMAS_IN_USE).fetchall() == []


def test_the_manuals_advice_works(url, admin):
    admin.execute("CREATE SCHEMA sync")

    start(f"{url}&options=--search_path%3Dsync")

    assert admin.execute(SCHEMAS_IN_USE).fetchall() == [("sync",)]


def test_a_store_that_is_exposed_already_opens_and_is_closed_to_the_api(url, admin, tmp_path):
    with closing(Database(Settings(tmp_path, url))) as database, database.connect() as db:
        upgrade_to(db, "0019")
        db.commit()
    admin.execute("CREATE TABLE game (id int)")

    done = start(url)

    assert "may have been read" in done.stderr
    assert admin.execute(OPEN_TO_THE_API).fetchall() == [("game",)]


def test_the_pool_keeps_to_its_size_under_many_calls(url, admin, sqlite_site, monkeypatch):
    admin.execute("CREATE SCHEMA sync")
    monkeypatch.setenv("SYNC_DATABASE_URL", f"{url}&options=--search_path%3Dsync")
    monkeypatch.setenv("SYNC_DATABASE_POOL_SIZE", "2")
    site = sqlite_site.beside(**vars(Settings.from_environment()))
    site.record([row("ada")])

    with ThreadPoolExecutor(8) as pool:
        counts = set(pool.map(lambda _: site.profile("ada").choices_count, range(40)))

    others = "SELECT count(*) - 1 FROM pg_stat_activity WHERE backend_type = 'client backend'"
    assert (counts, admin.execute(others).fetchone()) == ({1}, (2,))


@pytest.mark.parametrize("size", ["1", "201", "many"])
def test_a_pool_size_that_cannot_work_is_refused(size):
    done = command("team", "list", env={"SYNC_DATABASE_POOL_SIZE": size}, check=False)

    assert (done.returncode, "Set it to 2 to 200" in done.stderr) == (1, True)
