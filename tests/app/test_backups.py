import sqlite3
import threading
from contextlib import ExitStack, closing
from dataclasses import replace

import pytest
from alembic import op
from sqlalchemy import inspect, select, text

from sync_hermes.api.access import ADD_MEMBER
from sync_hermes.api.audit import VERIFY_AUDIT
from sync_hermes.api.backups import BACK_UP, RESTORE
from sync_hermes.api.ledger.tasks import LIST_TASKS
from sync_hermes.api.personal_data import ERASE_PERSON
from sync_hermes.api.profiles import GET_PROFILE
from sync_hermes.app.migrations import VERSION_TABLE, upgrade_to
from sync_hermes.app.service import Service
from sync_hermes.core.database import Database
from sync_hermes.core.errors import SyncError, Unavailable
from sync_hermes.core.schema import metadata
from tests.support.lived_in import live_in
from tests.support.site import Site, command
from tests.support.stores import empty_schema, migrated
from tests.support.work import create

WRITTEN_BY_A_CALL = ("audit_log", "audit_head")


def contents(site):
    with site.service.database.connect() as db:
        return {
            name: db.execute(select(table).order_by(*table.primary_key)).all()
            for name, table in metadata.tables.items()
            if name not in WRITTEN_BY_A_CALL
        }


@pytest.fixture
def new_store(tmp_path):
    def opened(like, on_postgresql=False, **settings):
        url = stack.enter_context(empty_schema()) if on_postgresql else None
        home = tmp_path / f"new-{len(list(tmp_path.iterdir()))}"
        moved = replace(like.settings, home=home, database_url=url, **settings)
        return Site(stack.enter_context(migrated(moved)), stack)

    with ExitStack() as stack:
        yield opened


def test_a_backup_of_either_database_is_restored_whole_into_either(site, new_store, tmp_path):
    key, backup = live_in(site), tmp_path / "backup.db"
    site.operator.call(ADD_MEMBER, team="crew", person="last")
    [(last_id,)] = site.sql("SELECT id FROM people WHERE handle = 'last'")
    site.operator.call(ERASE_PERSON, person="last", confirm="last")
    head = site.operator.call(VERIFY_AUDIT).head
    command("backup", backup)
    written, old_key = backup.read_bytes(), (site.settings.home / "encryption.key").read_text()
    assert (backup.stat().st_mode & 0o777, old_key.strip().encode() in written) == (0o600, False)

    original = contents(site)
    for on_postgresql in (False, True):
        new = new_store(site, on_postgresql, encryption_key=old_key)
        assert new.operator.call(RESTORE, path=str(backup)).notes == []

        assert {name for name, rows in contents(new).items() if rows != original[name]} == set()
        assert new.operator.call(VERIFY_AUDIT, head=head).ok
        assert new.as_holder_of(key).call(GET_PROFILE).choices_count == 5
        create(new.agent("newcomer"))
        assert new.sql("SELECT id FROM people WHERE handle = 'newcomer'")[0][0] > last_id
    assert backup.read_bytes() == written
    assert "encryption key" in new_store(site).operator.call(RESTORE, path=str(backup)).notes[0]


def test_a_backup_under_load_is_of_one_moment(site, new_store, tmp_path):
    ada, acknowledged, over = site.agent("ada"), [], threading.Event()

    def work():
        while not over.is_set():
            acknowledged.append(create(ada).id)

    create(ada)
    (worker := threading.Thread(target=work)).start()
    try:
        before = len(acknowledged)
        site.operator.call(BACK_UP, path=str(tmp_path / "backup.db"))
    finally:
        over.set()
        worker.join()

    new = new_store(site)
    new.operator.call(RESTORE, path=str(tmp_path / "backup.db"))
    [(logged,)] = new.sql("SELECT count(*) FROM audit_log WHERE operation = 'create_task'")
    assert before < new.operator.call(LIST_TASKS).total == logged
    assert new.operator.call(VERIFY_AUDIT).ok


def test_nothing_is_overwritten_and_a_bad_backup_changes_nothing(sqlite_site, new_store, tmp_path):
    sqlite_site.agent("ada")
    good, bad, new = tmp_path / "good.db", tmp_path / "bad.db", new_store(sqlite_site)
    command("backup", good)
    assert "exists" in command("backup", good, check=False).stderr
    assert "in use" in command("restore", good, check=False).stderr

    def changed(statement):
        bad.write_bytes(good.read_bytes())
        with closing(sqlite3.connect(bad)) as db, db:
            db.execute(statement)
        return bad.read_bytes()

    for content, cause in (
        (b"", "no backup"),
        (b"person,choice\n", "no backup"),
        (good.read_bytes()[:100_000], "damaged"),
        (good.read_bytes()[:-1], "damaged"),
        (changed(f"UPDATE {VERSION_TABLE} SET version_num = '0003x'"), "damaged"),
        (changed(f"UPDATE {VERSION_TABLE} SET version_num = '9999'"), "Upgrade Sync Hermes"),
        (changed(f"UPDATE {VERSION_TABLE} SET version_num = '0018'"), "older than the first"),
        (changed("DELETE FROM teams"), "damaged"),
        (changed("DROP TABLE secrets"), "damaged"),
    ):
        bad.write_bytes(content)
        for waived in (False, True):
            with pytest.raises(SyncError, match=cause):
                new.operator.call(RESTORE, path=str(bad), ignore_checksum=waived)
        assert new.sql("SELECT * FROM people") == []


def test_a_changed_letter_fails_the_checksum_unless_that_is_waived(site, tmp_path):
    create(site.agent("ada"), title="Pay 100 euros")
    backup = tmp_path / "backup.db"
    site.operator.call(BACK_UP, path=str(backup))
    backup.write_bytes(backup.read_bytes().replace(b"Pay 100", b"Pay 900"))
    elsewhere = {"SYNC_HOME": str(tmp_path / "other"), "SYNC_DATABASE_URL": ""}

    refused = command("restore", backup, env=elsewhere, check=False)
    command("restore", backup, "--ignore-checksum", env=elsewhere)

    assert (refused.returncode, "--ignore-checksum" in refused.stderr) == (1, True)
    assert "Pay 900 euros" in command("task", "list", "--json", env=elsewhere).stdout


def test_a_mistyped_home_gives_no_empty_backup(tmp_path):
    elsewhere = {"SYNC_HOME": str(tmp_path / "typo"), "SYNC_DATABASE_URL": ""}

    done = command("backup", tmp_path / "backup.db", env=elsewhere, check=False)

    assert ("SYNC_HOME" in done.stderr, (tmp_path / "backup.db").exists()) == (True, False)


def test_a_migration_backs_up_first_and_is_whole_or_absent(any_settings, monkeypatch):
    with closing(Database(any_settings)) as database:
        with database.connect() as db:
            upgrade_to(db, "0019")
            db.execute(text("INSERT INTO rate_windows VALUES ('from before', 1, 7)"))
            db.commit()
        backups = any_settings.home / "backups"

        def is_as_it_was():
            with database.connect() as db:
                version = db.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
                return (version, inspect(db).has_table("principles")) == ("0019", False)

        backups.touch()
        with pytest.raises(Unavailable, match="was not migrated"):
            Service(any_settings)
        backups.unlink()
        with monkeypatch.context() as broken:
            broken.setattr(op, "add_column", lambda *_: 1 / 0)
            with pytest.raises(ZeroDivisionError):
                Service(any_settings)
        assert is_as_it_was()

    with Service(any_settings):
        [backup] = backups.iterdir()
    with closing(sqlite3.connect(backup)) as copy:
        assert copy.execute(f"SELECT version_num FROM {VERSION_TABLE}").fetchall() == [("0019",)]
    elsewhere = {"SYNC_HOME": str(backups.parent / "other"), "SYNC_DATABASE_URL": ""}
    command("restore", backup, env=elsewhere)
    with closing(sqlite3.connect(backups.parent / "other" / "sync.db")) as restored:
        assert ("from before", 1, 7) in restored.execute("SELECT * FROM rate_windows").fetchall()
