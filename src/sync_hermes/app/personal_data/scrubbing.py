"""After an erasure commits, removes the deleted data from database files and automatic backups."""

import logging
import sqlite3
from datetime import timedelta
from functools import partial

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from sync_hermes.access.audit.tables import audit_log
from sync_hermes.access.call import Call, Handler
from sync_hermes.api.personal_data import Erased, Erasure
from sync_hermes.app.backups.erasure import erase_from_copies
from sync_hermes.app.backups.scratch import remove_leftovers
from sync_hermes.core.compaction import compact
from sync_hermes.core.database import Database
from sync_hermes.core.errors import Outage
from sync_hermes.core.schema import metadata
from sync_hermes.core.settings import Settings
from sync_hermes.core.sql import is_sqlite
from sync_hermes.work.ledger import jobs

JOB = "scrub_files"

# The job's delay. By then the call itself has usually scrubbed the files, and ended the job.
_HEAD_START = timedelta(minutes=2)
_LEFT_IN_POSTGRESQL = (
    "PostgreSQL's write-ahead log and planner statistics keep old values until they are "
    "overwritten, and so do its own backups and replicas. Only its operator can clear those."
)
_NOT_COMPACTED = (
    "The database's files may still hold the deleted rows: another program is reading them, or "
    "the disk is full. The running service tries again for two hours."
)
_log = logging.getLogger("sync_hermes")


def with_scrubbing(settings: Settings, erase: Handler) -> Handler:
    """Adds scrubbing to the erase handler. A job is committed too, in case the process crashes."""

    def run(call: Call, asked: Erasure) -> Erased:
        erased: Erased = erase.run(call, asked)
        if not is_sqlite(call.db):
            erased.notes.append(_LEFT_IN_POSTGRESQL)
        if not asked.dry_run:
            due = call.at + _HEAD_START
            jobs.enqueue(call.db, call.caller.tenant_id, JOB, call.person.id, call.at, due=due)
        return erased

    return erase._replace(run=run, after_commit=partial(_after_erasure, settings))


def scrub_as_a_job(database: Database, settings: Settings, _tenant: int, _person: int) -> str:
    with database.connect() as db:
        if problems := _scrub(db, settings):
            raise Outage(" ".join(problems))
    return "Scrubbed."


def scrub_at_start(database: Database, settings: Settings) -> None:
    """Cleans up after a killed process, and after an erasure that another machine carried out."""
    with database.connect() as db:
        for problem in _scrub_home(db, settings, wait=False):
            _log.warning("%s", problem)


def _after_erasure(settings: Settings, call: Call, reply: bytes) -> bytes:
    erased = Erased.model_validate_json(reply)
    if erased.dry_run:
        return reply
    try:
        if not (problems := _scrub(call.db, settings)):
            jobs.end_queued(call, JOB, call.person.id, succeeded=True)
            call.db.commit()
    except (SQLAlchemyError, call.db.dialect.loaded_dbapi.Error):
        problems = [_NOT_COMPACTED]  # Raising would suggest that nobody was erased.
    erased.notes += problems
    return erased.model_dump_json().encode()


def _scrub(db: Connection, settings: Settings) -> list[str]:
    """Scrubs the home and the database, and returns a warning for whatever could not be scrubbed.

    The audit log is not compacted, since it is long and holds only ids.
    """
    problems = _scrub_home(db, settings, wait=True)
    is_compacted = compact(db, sorted(metadata.tables.keys() - {audit_log.name}))
    return problems if is_compacted else [*problems, _NOT_COMPACTED]


def _scrub_home(db: Connection, settings: Settings, *, wait: bool) -> list[str]:
    problems = []
    try:
        remove_leftovers(settings.home, wait=wait)
    except (OSError, sqlite3.Error) as error:
        problems.append(
            f"A working copy of the store could not be removed ({type(error).__name__}). The "
            "operator should delete the folders that .sync-* in SYNC_HOME are or name."
        )
    return problems + erase_from_copies(db, settings)
