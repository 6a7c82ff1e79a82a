"""Removes erased people from the copies of the store that the service made by itself.

These are migration backups, and the SQLite store that a move to PostgreSQL leaves behind. A
migration's backup must keep its schema, so that the release which wrote it can restore it. So we
migrate a temporary copy, run the usual erasure there, and write the changed rows back.
"""

import shutil
import sqlite3
from bisect import bisect_left
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection, Row, delete, select, tuple_, update

from sync_hermes.access import erasures
from sync_hermes.access.audit.log import OK
from sync_hermes.access.audit.tables import audit_log, former_people
from sync_hermes.access.call import Call, Caller, Target
from sync_hermes.access.tables import erasures as erased_handles
from sync_hermes.access.tables import people, team_erasures, tenants
from sync_hermes.api.access_rules import CallerKind
from sync_hermes.api.personal_data import ERASE_PERSON
from sync_hermes.app.backups.checksum import add_checksum, has_changed
from sync_hermes.app.backups.create import columns_of, flush
from sync_hermes.app.backups.scratch import BACKUPS, scratch_folder
from sync_hermes.app.migrations import VERSION_TABLE, migrate
from sync_hermes.app.personal_data.erasure import remove_person
from sync_hermes.app.tables import learned
from sync_hermes.core.clock import system_clock
from sync_hermes.core.compaction import compact
from sync_hermes.core.database import SQLITE_FILE, Database
from sync_hermes.core.encryption import Cipher
from sync_hermes.core.errors import Outage, SyncError
from sync_hermes.core.ids import new_id
from sync_hermes.core.named import Named
from sync_hermes.core.progress import silent
from sync_hermes.core.settings import Settings
from sync_hermes.core.sql import chunks, insert_missing, is_sqlite
from sync_hermes.people.evaluation.tables import kept_figures
from sync_hermes.teams.decisions.tables import decision_log, meetings


class ErasedPerson(NamedTuple):
    tenant_id: int
    person: Named
    in_every_team: bool  # If false, the handle stays usable in teams that the person was not in.


def erase_from_copies(live: Connection, settings: Settings) -> list[str]:
    """Updates each copy. Returns a warning for each file that may still hold an erased person."""
    paths = sorted((settings.home / BACKUPS).glob("format-*.db"))
    former = settings.home / SQLITE_FILE
    if not is_sqlite(live) and former.exists():
        paths.append(former)
    problems = []
    for path in paths:
        try:
            with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=rw", uri=True)) as copy:
                # A move to PostgreSQL leaves the SQLite store behind. Skip an unrelated store.
                if path == former and not _has_the_same_origin(live, copy):
                    continue
                erased = _erased_people(live, copy)
                if not (erased or _misses_an_erasure(live, copy)):
                    continue
            if path == former:
                _erase_in_place(live, settings, erased)
            else:
                _rewrite(live, settings, path, erased)
        except (OSError, sqlite3.Error, SyncError) as error:
            problems.append(
                f"{path.relative_to(settings.home)} in SYNC_HOME could not be rewritten "
                f"({type(error).__name__}). The operator should make room there, or delete it."
            )
    an_erasure = select(audit_log.c.seq).filter_by(operation=ERASE_PERSON.name, outcome=OK).limit(1)
    return problems if problems and live.scalar(an_erasure) else []


def _erase_in_place(live: Connection, settings: Settings, erased: list[ErasedPerson]) -> None:
    with closing(Database(Settings(settings.home))) as database:
        migrate(database)
        with database.connect() as former:
            _erase(live, former, Cipher(settings), erased)
            former.commit()
            if not compact(former):
                raise Outage("It is in use, or the disk is full.")


def _rewrite(live: Connection, settings: Settings, path: Path, erased: list[ErasedPerson]) -> None:
    with scratch_folder(settings.home, "backup", path.parent) as folder:
        draft, before, after = folder / "draft", folder / "before", folder / SQLITE_FILE
        was_sound = not has_changed(path)
        shutil.copy(path, draft)
        shutil.copy(path, after)
        with closing(Database(Settings(folder))) as database:
            migrate(database)
        shutil.copy(after, before)
        with closing(Database(Settings(folder))) as database, database.connect() as copy:
            _erase(live, copy, Cipher(settings), erased)
            copy.commit()
        _apply_changes(draft, before, after)
        if was_sound:  # A new checksum would hide the damage.
            add_checksum(draft)
        flush(draft)
        draft.replace(path)


def _erase(live: Connection, copy: Connection, cipher: Cipher, erased: list[ErasedPerson]) -> None:
    for tenant_id, person, in_every_team in erased:
        call = _service_call(copy, tenant_id, person)
        remove_person(cipher, call, in_every_team=in_every_team)
    in_copy = erased_handles.c.tenant_id.in_(copy.scalars(select(tenants.c.id)).all())
    noted = live.execute(select(erased_handles).where(in_copy)).mappings()
    insert_missing(copy, erased_handles, [dict(row) for row in noted])
    _delete_the_same_transcripts(live, copy)
    # The release that restores this copy then recomputes everything from the remaining choices.
    copy.execute(delete(learned))
    copy.execute(delete(kept_figures))


def _delete_the_same_transcripts(live: Connection, copy: Connection) -> None:
    """Deletes the transcripts and quotes that the live store has deleted.

    The erasure alone could miss some, if a speaker was matched to the person after the backup.
    """
    meeting = meetings.c["id", "digest"]
    for transcripts in chunks(_dropped_transcripts(live), 500):
        same = update(meetings).where(tuple_(*meeting).in_(transcripts))
        copy.execute(same.values(encrypted_transcript=None))
    decision = decision_log.c["id", "meeting_id"]
    for quotes in chunks(_dropped_quotes(live), 500):
        copy.execute(update(decision_log).where(tuple_(*decision).in_(quotes)).values(quote=None))


def _apply_changes(draft: Path, before: Path, after: Path) -> None:
    """Applies the differences between `before` and `after` to `draft`, in its older schema."""
    with closing(sqlite3.connect(draft)) as db:
        db.execute("PRAGMA foreign_keys = ON")  # Cascades into tables that later schemas dropped.
        db.execute("ATTACH ? AS earlier", [str(before)])
        db.execute("ATTACH ? AS later", [str(after)])
        listed = "SELECT name FROM main.sqlite_master WHERE type = 'table' AND name != ?"
        with db:
            db.execute("BEGIN")
            db.execute("PRAGMA defer_foreign_keys = ON")
            for (table,) in db.execute(listed, [VERSION_TABLE]).fetchall():
                _apply_table_changes(db, table)
        db.execute("VACUUM main")


def _apply_table_changes(db: sqlite3.Connection, table: str) -> None:
    """Applies one table's changes, for the columns that both schemas have."""
    described = """SELECT '"' || name || '"', pk FROM pragma_table_info(?, ?)"""
    old, new = (dict(db.execute(described, [table, schema])) for schema in ("main", "later"))
    key = [name for name, is_in_key in old.items() if is_in_key]
    if not key or not new.keys() >= set(key):
        return
    shared = [name for name in old if name in new]
    keys, names, table = ", ".join(key), ", ".join(shared), f'"{table}"'
    changed = f"SELECT {names} FROM later.{table} EXCEPT SELECT {names} FROM earlier.{table}"
    gone = f"SELECT {keys} FROM main.{table} EXCEPT SELECT {keys} FROM later.{table}"
    db.execute(f"DELETE FROM main.{table} WHERE ({keys}) IN ({gone})")
    db.execute(f"INSERT OR IGNORE INTO main.{table} ({names}) {changed}")
    values = ", ".join(f"{name} = changed.{name}" for name in shared)
    same_row = " AND ".join(f"kept.{name} = changed.{name}" for name in key)
    db.execute(
        f"UPDATE main.{table} AS kept SET {values} FROM ({changed}) AS changed WHERE {same_row}"
    )


def _has_the_same_origin(live: Connection, copy: sqlite3.Connection) -> bool:
    [first] = copy.execute("SELECT min(seq) FROM audit_log").fetchone()
    return first is not None and _is_in_both_logs(live, copy, first)


def _erased_people(live: Connection, copy: sqlite3.Connection) -> list[ErasedPerson]:
    """Returns the people in the copy who were since erased from the live store, and not merged.

    People are matched by id, since a handle may have been readmitted, or erased in some teams only.
    If the live store never had that id, the person counts only if their handle is erased in every
    team.
    """
    held = copy.execute("SELECT tenant_id, id, handle FROM people").fetchall()
    present = set(live.execute(select(*people.c["tenant_id", "id", "handle"])))
    merged = select(people.c.tenant_id, *former_people.c["id", "handle"]).join_from(
        former_people, people
    )
    if not (gone := set(held) - present - set(live.execute(merged))):
        return []
    shared = _people_of_both(live, copy)
    # An older schema can block a handle from imports only in all teams at once.
    has_team_erasures = bool(columns_of(copy, team_erasures.name))
    erased = []
    for tenant_id in sorted({tenant_id for tenant_id, *_ in gone}):
        theirs = sorted(Named(id_, handle) for tenant, id_, handle in gone if tenant == tenant_id)
        noted = erasures.find_erased(_service_call(live, tenant_id), [one.handle for one in theirs])
        erased += [
            ErasedPerson(tenant_id, one, one.handle in noted or not has_team_erasures)
            for one in theirs
            if one.id in shared or one.handle in noted
        ]
    return erased


def _misses_an_erasure(live: Connection, copy: sqlite3.Connection) -> bool:
    """Returns whether the copy misses the erasure of someone who was created after the copy."""
    return _lacks_an_erased_handle(live, copy) or _has_deleted_transcripts(live, copy)


def _dropped_transcripts(live: Connection) -> list[Row[int, str]]:
    dropped = meetings.c.encrypted_transcript.is_(None)
    return list(live.execute(select(meetings.c.id, meetings.c.digest).where(dropped)))


def _dropped_quotes(live: Connection) -> list[Row[int, int]]:
    dropped = decision_log.c.quote.is_(None)
    return list(live.execute(select(decision_log.c.id, decision_log.c.meeting_id).where(dropped)))


def _service_call(db: Connection, tenant_id: int, person: Named | None = None) -> Call:
    at, itself = system_clock(), Caller(CallerKind.SERVICE, tenant_id, "job")
    return Call(new_id(at), at, itself, db, silent, system_clock, Target(person=person))


def _people_of_both(live: Connection, copy: sqlite3.Connection) -> set[int]:
    """Returns the ids of the people who were created before the two audit logs diverge.

    They diverge if the live store was restored from an earlier backup, or the copy stayed in use.
    """
    numbers = [seq for (seq,) in copy.execute("SELECT seq FROM audit_log ORDER BY seq")]
    common = bisect_left(numbers, True, key=lambda seq: not _is_in_both_logs(live, copy, seq))
    if not common:
        return set()
    earlier = """
        SELECT id FROM people WHERE (created_at >= (SELECT min(at) FROM audit_log WHERE seq > ?))
        IS NOT TRUE"""
    return {id_ for (id_,) in copy.execute(earlier, [numbers[common - 1]])}


def _is_in_both_logs(live: Connection, copy: sqlite3.Connection, seq: int) -> bool:
    [id_] = copy.execute("SELECT id FROM audit_log WHERE seq = ?", [seq]).fetchone()
    return bool(id_ == live.scalar(select(audit_log.c.id).filter_by(seq=seq)))


def _lacks_an_erased_handle(live: Connection, copy: sqlite3.Connection) -> bool:
    its_tenants = [id_ for (id_,) in copy.execute("SELECT id FROM tenants")]
    noted = select(*erased_handles.c["tenant_id", "digest"])
    due = live.execute(noted.where(erased_handles.c.tenant_id.in_(its_tenants)))
    return not set(due) <= set(copy.execute(f"SELECT tenant_id, digest FROM {erased_handles}"))


def _has_deleted_transcripts(live: Connection, copy: sqlite3.Connection) -> bool:
    """Returns whether the copy has a transcript or quote that the live store has deleted.

    This counts only once someone was erased. An expiry alone is no reason to rewrite a backup.
    """
    digests = (select(table.c.digest).limit(1) for table in (erased_handles, team_erasures))
    if not any(map(live.scalar, digests)):
        return False
    transcripts = f"SELECT id, digest FROM {meetings} WHERE encrypted_transcript IS NOT NULL"
    quotes = f"SELECT id, meeting_id FROM {decision_log} WHERE quote > '' AND meeting_id NOTNULL"
    return bool(
        set(copy.execute(transcripts)).intersection(_dropped_transcripts(live))
        or set(copy.execute(quotes)).intersection(_dropped_quotes(live))
    )
