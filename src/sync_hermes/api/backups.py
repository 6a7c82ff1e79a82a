"""Backups of the whole store, with every tenant. Only the operator calls these, without a route."""

from pydantic import Field

from sync_hermes.api.access_rules import OPERATOR, About, Rule
from sync_hermes.api.fields import Input, Output
from sync_hermes.api.operation import Operation


class BackupFile(Input):
    path: str = Field(min_length=1, max_length=4_000)


class Restoration(BackupFile):
    ignore_checksum: bool = Field(
        False, description="Restore the file even if it fails its checksum."
    )


class Backup(Output):
    path: str
    bytes: int
    format: str


class Restored(Output):
    rows: int
    notes: list[str]


BACK_UP = Operation(
    "back_up",
    "Write a consistent snapshot of the store to a new file, while the service runs.",
    BackupFile,
    Backup,
    Rule(OPERATOR, About.CALLER),
)
RESTORE = Operation(
    "restore",
    "Fill an empty store from a backup of either database, whole or not at all.",
    Restoration,
    Restored,
    Rule(OPERATOR, About.CALLER),
    writes=True,
)

OPERATIONS = (BACK_UP, RESTORE)
