"""Brings a store to this release's schema, whole or not at all, and backs it up first."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect, text

from sync_hermes.app.copies.writing import write_copy
from sync_hermes.core.clock import system_clock
from sync_hermes.core.database import Database
from sync_hermes.core.errors import Unavailable
from sync_hermes.core.sql import is_sqlite

if TYPE_CHECKING:
    from alembic.config import Config

# The newest revision, repeated here so that opening a current store does not import Alembic.
HEAD = "0019"
VERSION_TABLE = "sync_schema_version"

_FORMATS = {f"{number:04}" for number in range(1, int(HEAD) + 1)}
_POSTGRESQL_LOCK = 0x53594E43


def migrate(database: Database, backups: Path | None = None) -> None:
    with database.connect() as db:
        if _revision(db) == HEAD:
            return
        # Replicas that start together take turns, and the later ones find nothing to do.
        lock = f"SELECT pg_advisory_xact_lock({_POSTGRESQL_LOCK})"
        db.execute(text("BEGIN IMMEDIATE" if is_sqlite(db) else lock))
        revision = _revision(db)
        check_is_known(revision, "store")
        if backups and revision not in (None, HEAD):
            _back_up(db, backups, str(revision))
        upgrade_to(db)
        db.commit()


def check_is_known(revision: str | None, what: str) -> None:
    if revision and revision > HEAD:
        raise Unavailable(
            f"The {what} has format {revision}, and this release knows up to {HEAD}. "
            f"Upgrade Sync Hermes; the {what} was not touched."
        )
    if revision is not None and revision not in _FORMATS:
        raise Unavailable(f"The {what} is damaged: no release has its format. It was not touched.")


def upgrade_to(db: Connection, revision: str = "head") -> None:
    from alembic.command import upgrade

    upgrade(alembic_config(db), revision)


def alembic_config(db: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config


def _back_up(db: Connection, folder: Path, revision: str) -> None:
    """The one from an earlier try goes afterwards, so that a restart loop cannot fill the disk."""
    earlier = list(folder.glob(f"format-{revision}-*.db"))
    path = folder / f"format-{revision}-{system_clock():%Y%m%d-%H%M%S-%f}.db"
    try:
        write_copy(db, path, partial(upgrade_to, revision=revision))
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
