"""Backups of the whole store, with every tenant. They are the operator's, and have no route."""

from pydantic import Field

from sync_hermes.api.fields import Input, Output
from sync_hermes.api.operation import Operation
from sync_hermes.api.rules import OPERATOR, About, Rule


class BackupFile(Input):
    path: str = Field(min_length=1, max_length=4_000)


class Restoration(BackupFile):
    ignore_checksum: bool = Field(False, description="Take a file that has changed since.")


class Backup(Output):
    path: str
    bytes: int
    format: str


class Restored(Output):
    rows: int
    notes: list[str]


BACK_UP = Operation(
    "back_up",
    "Write the store into a new file, as of one moment, while the service runs.",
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
