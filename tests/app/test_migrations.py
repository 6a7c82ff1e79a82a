import stat
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from sync_hermes.api.access import LIST_TEAMS
from sync_hermes.app.migrations import HEAD, VERSION_TABLE, alembic_config
from sync_hermes.app.service import Service
from sync_hermes.core.errors import Invalid, Unavailable
from sync_hermes.core.schema import metadata
from sync_hermes.core.settings import Settings
from tests.support.site import command, command_json


def test_the_migrations_add_up_to_the_schema(site):
    with site.service.database.connect() as db:
        context = MigrationContext.configure(db, opts={"version_table": VERSION_TABLE})

        assert compare_metadata(context, metadata) == []
        assert ScriptDirectory.from_config(alembic_config(db)).get_current_head() == HEAD


def test_processes_that_meet_an_empty_store_together_all_succeed(any_settings):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: command("team", "add-member", "crew", f"p{n}"), range(4)))

    assert command_json("team", "members", "crew")["total"] == 4


@pytest.mark.parametrize(
    ("revision", "cause"),
    [("9999", "Upgrade Sync Hermes"), ("0018", "older than the first release")],
)
def test_a_store_of_a_newer_or_an_unreleased_format_is_refused_untouched(site, revision, cause):
    site.sql(f"UPDATE {VERSION_TABLE} SET version_num = '{revision}'")

    with pytest.raises(Unavailable, match=cause):
        site.beside()

    assert site.sql(f"SELECT version_num FROM {VERSION_TABLE}") == [(revision,)]


def test_a_connection_that_postgresql_dropped_is_replaced_unnoticed(empty_postgresql, tmp_path):
    with Service(Settings(tmp_path, empty_postgresql)) as service:
        operator = service.as_operator()
        with service.database.connect() as db:
            backend = db.exec_driver_sql("SELECT pg_backend_pid()").scalar()
        with psycopg.connect(empty_postgresql) as admin:
            admin.execute("SELECT pg_terminate_backend(%s, 5000), pg_sleep(0.2)", [backend])

        assert operator.call(LIST_TEAMS).total == 0


def test_a_new_store_is_closed_to_other_users(tmp_path):
    home = tmp_path / "new"

    with Service(Settings(home)):
        assert stat.S_IMODE(home.stat().st_mode) == 0o700
        assert {stat.S_IMODE(file.stat().st_mode) for file in home.iterdir()} == {0o600}


def test_a_store_that_cannot_be_opened_says_why(tmp_path):
    settings = Settings(home=tmp_path)
    (tmp_path / "sync.db").write_text("not a database, " * 100)

    with pytest.raises(Unavailable, match="file is not a database"):
        Service(settings)
    with pytest.raises(Unavailable, match="Set SYNC_HOME"):
        Service(replace(settings, home=tmp_path / "sync.db" / "below"))
    with pytest.raises(Invalid, match="not a PostgreSQL URL"):
        Service(replace(settings, database_url="mysql://localhost/sync"))
