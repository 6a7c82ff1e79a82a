"""Migrates a store to this release's schema in one transaction, after backing it up."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect, text

from sync_hermes.app.backups.create import write_copy
from sync_hermes.app.backups.scratch import BACKUPS
from sync_hermes.app.migrations.supabase import check_schema, close_if_exposed
from sync_hermes.core.clock import system_clock
from sync_hermes.core.database import Database
from sync_hermes.core.errors import Unavailable
from sync_hermes.core.sql import is_sqlite

if TYPE_CHECKING:
    from alembic.config import Config

# The newest revision, repeated here so that opening a current store does not import Alembic.
HEAD = "0029"
VERSION_TABLE = "sync_schema_version"

_FIRST_RELEASE = "0019"
_FORMATS = {f"{number:04}" for number in range(1, int(HEAD) + 1)}
_POSTGRESQL_LOCK = 0x53594E43


def migrate(database: Database, back_up_in: Path | None = None) -> None:
    """Migrates the store if needed. If `back_up_in` names the home, backs it up there first."""
    with database.connect() as db:
        if _revision(db) == HEAD:
            return
        # Replicas that start together wait for this lock, and the later ones find nothing to do.
        lock = f"SELECT pg_advisory_xact_lock({_POSTGRESQL_LOCK})"
        db.execute(text("BEGIN IMMEDIATE" if is_sqlite(db) else lock))
        revision = _revision(db)
        check_is_known(revision, "store")
        if revision is None and not is_sqlite(db):
            check_schema(db)
        if back_up_in and revision not in (None, HEAD):
            _back_up(db, back_up_in, str(revision))
        upgrade_to(db)
        if not is_sqlite(db):
            close_if_exposed(db, VERSION_TABLE)
        db.commit()


def check_is_known(revision: str | None, what: str) -> None:
    if revision and revision > HEAD:
        raise Unavailable(
            f"The {what} has format {revision}, and this release knows up to {HEAD}. "
            f"Upgrade Sync Hermes; the {what} was not touched."
        )
    if revision is not None and revision not in _FORMATS:
        raise Unavailable(f"The {what} is damaged: no release has its format. It was not touched.")
    if revision and revision < _FIRST_RELEASE:
        raise Unavailable(
            f"The {what} has format {revision}, which is older than the first release. That "
            f"release can bring it to format {_FIRST_RELEASE}, and this one reads it from there. "
            f"The {what} was not touched."
        )


def upgrade_to(db: Connection, revision: str = "head") -> None:
    from alembic.command import upgrade

    upgrade(alembic_config(db), revision)


def alembic_config(db: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config


def _back_up(db: Connection, home: Path, revision: str) -> None:
    """Writes a backup, and deletes earlier tries so that a restart loop cannot fill the disk."""
    folder = home / BACKUPS
    earlier = list(folder.glob(f"format-{revision}-*.db"))
    path = folder / f"format-{revision}-{system_clock():%Y%m%d-%H%M%S-%f}.db"
    try:
        write_copy(db, home, path, partial(upgrade_to, revision=revision))
    except Unavailable as error:
        raise Unavailable(
            f"{error}. So the store was not migrated. Make room, or back it up yourself and set "
            "SYNC_BACKUP_FIRST=no."
        ) from None
    for stale in earlier:
        stale.unlink(missing_ok=True)


def _revision(db: Connection) -> str | None:
    if not inspect(db).has_table(VERSION_TABLE):
        return None
    revision: str | None = db.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
    return revision
