"""Brings a store to this release's schema, whole or not at all."""

from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect, text

from sync_hermes.core.database import Database
from sync_hermes.core.errors import Unavailable
from sync_hermes.core.sql import is_sqlite

if TYPE_CHECKING:
    from alembic.config import Config

# The newest revision, repeated here so that opening a current store does not import Alembic.
HEAD = "0018"
VERSION_TABLE = "sync_schema_version"

_POSTGRESQL_LOCK = 0x53594E43


def migrate(database: Database) -> None:
    with database.connect() as db:
        if _revision(db) == HEAD:
            return
        # Replicas that start together take turns, and the later ones find nothing to do.
        lock = f"SELECT pg_advisory_xact_lock({_POSTGRESQL_LOCK})"
        db.execute(text("BEGIN IMMEDIATE" if is_sqlite(db) else lock))
        revision = _revision(db)
        if revision and revision > HEAD:
            raise Unavailable(
                f"The store has format {revision}, and this release knows up to {HEAD}. "
                "Upgrade Sync Hermes; the store was not touched."
            )
        from alembic.command import upgrade

        upgrade(alembic_config(db), "head")
        db.commit()


def alembic_config(db: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config


def _revision(db: Connection) -> str | None:
    if not inspect(db).has_table(VERSION_TABLE):
        return None
    revision: str | None = db.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
    return revision
