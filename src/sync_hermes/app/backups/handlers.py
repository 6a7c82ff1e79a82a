"""Handlers that back up and restore the whole store."""

import sqlite3
from functools import partial
from pathlib import Path

from sqlalchemy import select, text

from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.directory import ensure_tenant, lock_tenant
from sync_hermes.access.tables import erasures, people, teams, tenants
from sync_hermes.api import backups as api
from sync_hermes.app.backups import restore
from sync_hermes.app.backups.create import write_copy
from sync_hermes.app.migrations import HEAD, upgrade_to
from sync_hermes.core.encryption import Cipher
from sync_hermes.core.errors import Conflict, Unavailable
from sync_hermes.core.schema import encrypted_columns, metadata
from sync_hermes.core.settings import Settings
from sync_hermes.core.sql import is_sqlite
from sync_hermes.work.ledger.tables import tasks


def handlers(settings: Settings) -> list[Handler]:
    return [
        handles(api.BACK_UP, partial(_back_up, settings)),
        handles(api.RESTORE, partial(_restore, settings)),
    ]


def _back_up(settings: Settings, call: Call, named: api.BackupFile) -> api.Backup:
    path = Path(named.path)
    # A mistyped SYNC_HOME opens a new, empty store. Its backup could be mistaken for the real one.
    if not (_is_in_use(call) or call.db.scalar(select(erasures.c.digest).limit(1))):
        raise Conflict(
            "This store is empty, so there is nothing to back up. Are SYNC_HOME and "
            "SYNC_DATABASE_URL those of the service?"
        )
    write_copy(call.db, settings.home, path, upgrade_to, call.progress)
    return api.Backup(path=named.path, bytes=path.stat().st_size, format=HEAD)


def _restore(settings: Settings, call: Call, named: api.Restoration) -> api.Restored:
    _check_is_empty(call)
    with restore.migrated_copy(
        Path(named.path), settings.home, ignore_checksum=named.ignore_checksum
    ) as backup:
        notes = _decryption_warnings(Cipher(settings), backup)
        lock_tenant(call)
        if not is_sqlite(call.db):
            call.db.execute(text(f"LOCK {', '.join(metadata.tables)} IN EXCLUSIVE MODE"))
        _check_is_empty(call)
        own = call.db.execute(select(tenants.c.handle).filter_by(id=call.caller.tenant_id))
        handle = own.scalar_one()
        rows = restore.fill(call.db, backup, call.progress)
    # This call's audit row goes at the end of the restored log, under the restored tenant.
    call.caller = call.caller._replace(tenant_id=ensure_tenant(call.db, handle, call.at))
    return api.Restored(rows=rows, notes=notes)


def _is_in_use(call: Call) -> bool:
    return any(call.db.scalar(select(table.c.id).limit(1)) for table in (people, teams, tasks))


def _check_is_empty(call: Call) -> None:
    if _is_in_use(call):
        raise Conflict(
            "This store is in use, and a restore overwrites nothing. Point SYNC_HOME at a new "
            "folder, or SYNC_DATABASE_URL at an empty database."
        )


def _decryption_warnings(cipher: Cipher, backup: sqlite3.Connection) -> list[str]:
    """Warns if the backup cannot be decrypted. A lost key must not prevent restoring the rest."""
    for column in encrypted_columns():
        name, table = f'"{column.name}"', f'"{column.table.name}"'
        one = f"SELECT {name} FROM {table} WHERE {name} > '' LIMIT 1"
        for (token,) in backup.execute(one):
            try:
                cipher.decrypt(token)
            except Unavailable as error:
                return [f"Its secrets, contexts and transcripts cannot be read yet. {error}"]
    return []
