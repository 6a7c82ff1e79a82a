"""Keeps our tables out of reach of Supabase's API, which serves a schema to anyone with its URL."""

import logging
import re

from sqlalchemy import Connection, text

from sync_hermes.core.errors import Unavailable
from sync_hermes.core.schema import metadata

# Supabase's API acts as these roles, and can serve only a schema that they may use.
_API_ROLES = """
    SELECT rolname FROM pg_roles WHERE rolname IN ('anon', 'authenticated')
    AND rolname <> current_user AND has_schema_privilege(oid, current_schema(), 'USAGE')
"""
_SEARCH_PATH = re.compile(r'search[_-]path=(?:"(?P<quoted>[^"]+)"|(?P<plain>[^\s,]+))', re.I)
_OWN_SCHEMA = (
    "run `CREATE SCHEMA sync`, and end SYNC_DATABASE_URL with `?options=--search_path%3Dsync`."
)
_log = logging.getLogger("sync_hermes")


def check_schema(db: Connection) -> None:
    """Checks the schema before a store is created. A pooler may drop the option that names it."""
    actual = db.scalar(text("SELECT current_schema()"))
    named = _SEARCH_PATH.search(" ".join(db.engine.url.normalized_query.get("options", ())))
    wanted = named and (named["quoted"] or named["plain"].lower())
    if actual is None or wanted not in (None, "$user", actual):
        asked = f"the schema '{wanted}' that SYNC_DATABASE_URL names" if wanted else "any schema"
        raise Unavailable(
            f"The connection is not in {asked}, so nothing was created. Create the schema first, "
            "and name it as `?options=--search_path%3DNAME`: a pooler may skip other spellings."
        )
    if db.scalar(text(_API_ROLES)):
        raise Unavailable(
            f"Supabase's API can reach the schema '{actual}', so nothing was created there. "
            f"Give the store one of its own: {_OWN_SCHEMA}"
        )


def close_if_exposed(db: Connection, version_table: str) -> None:
    """Revokes the API's rights on a store that an earlier release put in an exposed schema.

    Refusing to start would leave that store exposed.
    """
    if roles := ", ".join(db.scalars(text(_API_ROLES))):
        tables = ", ".join(f'"{name}"' for name in (version_table, *metadata.tables))
        db.execute(text(f"REVOKE ALL ON {tables} FROM {roles}"))
        _log.warning(
            "The store is in a schema that Supabase's API can reach, and may have been read "
            "through it. That API has now lost its rights on our tables. To move them, run "
            "`sync-hermes backup`, then %s Restore the backup, and drop the old tables.",
            _OWN_SCHEMA,
        )
