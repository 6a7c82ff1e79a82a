"""What is on the disk when `erase` returns. These tests read the bytes of every file."""

import gzip
import json
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg
import pytest

from sync_hermes.api.access import ADD_MEMBER
from sync_hermes.api.audit import VERIFY_AUDIT
from sync_hermes.api.backups import BACK_UP, RESTORE
from sync_hermes.api.captures import CAPTURE_DECISION, MATCH_SPEAKER, SET_RETENTION
from sync_hermes.api.choices import LIST_CHOICES
from sync_hermes.api.decisions import QUERY_HISTORY
from sync_hermes.core.settings import Settings
from tests.app.personal_data.test_export_and_erase import erase, everything_in
from tests.app.test_stored_formats import STORES
from tests.faults.scratch import own_postgresql
from tests.support.a2a import Agent, new_home, orchestrator
from tests.support.lived_in import MARK, OTHERS_WORDS, live_in, rows
from tests.support.profiles import figures
from tests.support.samples import row
from tests.support.site import Site, command

# Runs a command, and is killed as soon as its working copy of the store is whole.
KILLED_WITH_A_COPY = """
import os, runpy, signal
from sync_hermes.app.backups import create, restore
restore.has_changed = create.add_checksum = lambda _: os.kill(os.getpid(), signal.SIGKILL)
runpy.run_module("sync_hermes", run_name="__main__")
"""
# Another process reads the files: closing one here would drop this process's locks on it.
FIND_FILES_WITH = """
import pathlib, sys
for path in pathlib.Path(sys.argv[1]).rglob("*"):
    if path.is_file() and any(word.encode() in path.read_bytes().lower() for word in sys.argv[2:]):
        print(path.relative_to(sys.argv[1]))
"""


def files_with(folder, *words):
    words = [word.lower() for word in words or (MARK, "zelda")]
    found = subprocess.check_output(
        [sys.executable, "-c", FIND_FILES_WITH, folder, *words], text=True
    )
    return found.splitlines()


def killed(*arguments):
    assert subprocess.run([sys.executable, "-c", KILLED_WITH_A_COPY, *arguments]).returncode == -9


@pytest.fixture
def upgraded(shared_work):
    """A store of an earlier release, just migrated by this one, and its automatic backup."""
    known = json.loads((STORES / "0019.json").read_text("utf-8"))
    settings = replace(Settings.from_environment(), encryption_key=known["encryption_key"])
    settings.home.mkdir()
    (settings.home / "sync.db").write_bytes(gzip.decompress((STORES / "0019.db.gz").read_bytes()))
    with ExitStack() as stack:
        site = Site(settings, stack)
        [backup] = (settings.home / "backups").iterdir()
        yield site, backup


def restored(site, backup, home):
    site.beside(home=home).operator.call(RESTORE, path=str(backup))
    return site.beside(home=home)


def test_the_files_of_a_running_service_hold_none_of_her_words(sqlite_site):
    site = sqlite_site
    hers = site.http(live_in(site))
    many = [
        row(who, f"n{n}", rationale=f"{word} " * (1 + n % 7 * 40))
        for n in range(150)
        for who, word in (("zelda", MARK), ("ada", OTHERS_WORDS))
    ]
    site.record(many)
    assert files_with(site.settings.home)

    hers.post("/erase", json={"confirm": "zelda"}).raise_for_status()

    assert files_with(site.settings.home) == []
    assert site.profile("ada").choices_count == 153
    site.clock.advance(600)
    assert "scrub_files" not in [task.job for task in site.service.jobs.run_due()]


def test_a_migrations_backup_loses_her_and_still_restores_for_the_others(upgraded, tmp_path):
    site, backup = upgraded
    with closing(sqlite3.connect(backup)) as db:
        schema = sorted(db.execute("SELECT sql FROM sqlite_master WHERE sql > ''"))
    assert f"backups/{backup.name}" in files_with(site.settings.home)

    command("erase", "zelda", "--yes", env={"SYNC_ENCRYPTION_KEY": site.settings.encryption_key})

    assert files_with(site.settings.home) == []
    with closing(sqlite3.connect(backup)) as db:  # So the last release can still take it.
        assert sorted(db.execute("SELECT sql FROM sqlite_master WHERE sql > ''")) == schema
        assert db.execute("SELECT * FROM sync_schema_version").fetchall() == [("0019",)]
    written = backup.stat()
    back = restored(site, backup, tmp_path / "back")
    for person in ("ada", "bo"):
        ours, theirs = (one.operator.call(LIST_CHOICES, person=person) for one in (site, back))
        assert (theirs, theirs.total) == (ours, 3)
        assert figures(back.profile(person)) == figures(site.profile(person))
    assert back.operator.call(VERIFY_AUDIT).ok
    assert back.record(rows()).added == 0
    assert not any(word in everything_in(back) for word in ("zelda", MARK.lower()))
    site.beside()
    assert (backup.stat().st_ino, written.st_mode & 0o777) == (written.st_ino, 0o600)


def test_the_last_releases_backup_loses_someone_who_was_erased_in_their_teams_only(
    upgraded, tmp_path
):
    site, backup = upgraded
    # The upgrade sets this for anyone who had joined by an admin's invite.
    site.sql("UPDATE people SET invited_by = 2 WHERE handle = 'zelda'")

    hers = site.http(site.key("zelda", human=True))
    hers.post("/erase", json={"confirm": "zelda"}).raise_for_status()

    assert files_with(site.settings.home) == []
    back = restored(site, backup, tmp_path / "back")
    assert (back.record(rows()[:-1]).added, back.profile("ada").choices_count) == (0, 3)


def test_a_backup_that_missed_an_erasure_is_rewritten_at_the_next_start(upgraded):
    site, backup = upgraded
    content = backup.read_bytes()
    erase(site, "zelda")
    site.operator.call(ADD_MEMBER, team="crew", person="zelda")  # A new person, of the same name.
    backup.write_bytes(content)

    site.beside()

    assert files_with(backup.parent) == []


def test_a_backup_that_cannot_be_read_is_named_and_left(upgraded):
    site, backup = upgraded
    backup.write_bytes(b"cut short " + MARK.encode() * 100)

    notes = erase(site, "zelda").notes

    assert f"{backup.name} in SYNC_HOME could not be rewritten" in notes[-1]
    assert files_with(site.settings.home) == [f"backups/{backup.name}"]


def test_what_a_killed_restore_or_backup_left_goes_too(sqlite_site, tmp_path):
    site, copy = sqlite_site, tmp_path / "own" / "copy.db"
    site.beside(home=tmp_path / "first").record(rows())
    site.beside(home=tmp_path / "first").operator.call(BACK_UP, path=str(copy))
    killed("restore", copy)
    assert [name[:14] for name in files_with(site.settings.home)] == [".sync-restore-"]
    site.operator.call(RESTORE, path=str(copy))

    erase(site, "zelda")
    assert files_with(site.settings.home, MARK) == ["sync.db"]  # Her other handle's question.
    killed("backup", tmp_path / "elsewhere" / "copy.db")
    assert files_with(tmp_path / "elsewhere", MARK)
    erase(site, "zelda-at-home")

    assert files_with(site.settings.home) == files_with(tmp_path / "elsewhere") == []
    assert files_with(copy.parent) == ["copy.db"]  # The operator's own.


def test_a_reader_that_holds_the_old_rows_is_reported_and_outwaited(sqlite_site, monkeypatch):
    site = sqlite_site
    site.record(rows()[:-1])
    monkeypatch.setattr("sync_hermes.core.compaction.WAIT_SECONDS", 0)
    with closing(sqlite3.connect(site.settings.home / "sync.db")) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM choices").fetchall()
        notes = erase(site, "zelda").notes
    assert ("may still hold" in notes[-1], bool(files_with(site.settings.home))) == (True, True)

    site.clock.advance(600)
    site.service.jobs.run_due()

    assert files_with(site.settings.home) == []


def test_postgresqls_tables_are_rewritten_and_the_reply_says_what_is_left(sqlite_site):
    with TemporaryDirectory() as folder, ExitStack() as stack:
        Path(folder).chmod(0o755)
        server = stack.enter_context(own_postgresql(Path(folder, "pg")))
        site = Site(replace(sqlite_site.settings, database_url=server.url), stack)
        live_in(site)
        admin = stack.enter_context(psycopg.connect(server.url, autocommit=True))
        admin.execute("CHECKPOINT")
        assert files_with(Path(folder, "pg/data/base"), MARK)

        notes = erase(site, "zelda").notes
        admin.execute("CHECKPOINT")

        assert "write-ahead log" in notes[-1]
        tables = admin.execute("SELECT pg_relation_filepath('pg_statistic')").fetchone()
        left = {f"base/{name}" for name in files_with(Path(folder, "pg/data/base"), MARK)}
        assert left <= set(tables)
        assert site.profile("ada").choices_count == 3


@pytest.mark.parametrize("was_moved", [True, False])
def test_the_sqlite_store_that_a_move_left_behind_loses_her_and_an_unrelated_one_does_not(
    sqlite_site, empty_postgresql, tmp_path, was_moved
):
    sqlite_site.record(rows()[:-1])
    sqlite_site.operator.call(BACK_UP, path=str(tmp_path / "moving.db"))
    site = sqlite_site.beside(database_url=empty_postgresql)
    if was_moved:
        site.operator.call(RESTORE, path=str(tmp_path / "moving.db"))
    else:
        site.record(rows())

    erase(site, "zelda")

    assert bool(files_with(site.settings.home)) != was_moved
    assert sqlite_site.profile("ada").choices_count == 3


MEETING = f"""Zelda: We have decided to move the launch to March, as I said in {MARK}.
Ada: Good.
Ada: We have decided to hire a second designer, as I said in {OTHERS_WORDS}.
Zelda: Good."""
DECIDED = [
    {"text": text, "quote": line.partition(": ")[2], "owner": line.partition(":")[0]}
    for text, line in zip(
        ("Move the launch to March.", "Hire a second designer."),
        MEETING.splitlines()[::2],
        strict=True,
    )
]


@pytest.mark.parametrize("when", ["before", "before, and expired", "after"])
def test_a_logged_decision_stays_without_her_quote(sqlite_site, when):
    site, call = sqlite_site, sqlite_site.operator.call
    site.record([row("zelda"), row("ada")])
    if when == "before, and expired":
        call(SET_RETENTION, team="crew", days=0)
    if when == "after":
        erase(site, "zelda")
    call(CAPTURE_DECISION, team="crew", transcript=MEETING, decisions=DECIDED)
    if when != "after":
        erase(site, "zelda")
    call(CAPTURE_DECISION, team="crew", transcript=MEETING, decisions=DECIDED, again=True)

    logged = call(QUERY_HISTORY, team="crew").decisions
    assert sorted((one.text, one.quote) for one in logged) == [
        ("Hire a second designer.", DECIDED[1]["quote"]),
        ("Move the launch to March.", None),
    ]
    assert files_with(site.settings.home, MARK) == []


def test_a_speaker_who_was_matched_after_the_backup_is_erased_from_it(upgraded, tmp_path):
    site, backup = upgraded
    call = site.operator.call
    call(
        CAPTURE_DECISION, team="crew", transcript=MEETING.replace("Zelda", "Zee"), decisions=DECIDED
    )
    backup.unlink()
    call(BACK_UP, path=str(backup))
    call(MATCH_SPEAKER, team="crew", name="Zee", person="zelda")

    erase(site, "zelda")

    assert MARK.lower() not in everything_in(restored(site, backup, tmp_path / "back"))


def test_the_orchestrators_kept_answers_about_her_team_go(sqlite_site, tmp_path):
    site = sqlite_site
    site.record(rows())
    site.record([row("ada")], team="other")
    with orchestrator(new_home(site, tmp_path / "orchestrator")) as url:
        ada = Agent(url, site.key("ada"))
        asked = ada.send("Who is heard most?")  # She has two teams, so it asks back in a task.
        ada.send("crew", taskId=asked["id"])
        assert "zelda" in json.dumps(ada.once_it_is(asked, "completed"))

        erase(site, "zelda")

        assert "zelda" not in json.dumps(ada.call("GetTask", id=asked["id"]))


def test_a_backup_from_before_the_first_release_is_named_for_the_operator_to_delete(upgraded):
    site, backup = upgraded
    with closing(sqlite3.connect(backup)) as db, db:
        db.execute("UPDATE sync_schema_version SET version_num = '0018'")
    content = backup.read_bytes()

    [note] = [one for one in erase(site, "zelda").notes if backup.name in one]

    assert ("delete it" in note, backup.read_bytes()) == (True, content)
