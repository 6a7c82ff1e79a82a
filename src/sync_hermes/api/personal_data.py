"""Operations that export and erase a person's data."""

from datetime import datetime
from typing import Any

from pydantic import Field

from sync_hermes.api.access_rules import OPERATOR, PEOPLE, About, Rule
from sync_hermes.api.fields import AboutPerson, Input, Output, PersonHandle
from sync_hermes.api.operation import Operation, Route


class PersonalExport(Output):
    person: str
    exported_at: datetime
    data: dict[str, list[dict[str, Any]]] = Field(
        description="By kind. `choices` is a choice table, which `import` reads."
    )


class Erasure(AboutPerson):
    confirm: PersonHandle | None = Field(
        None, description="Their handle. Required, except in a dry run."
    )
    dry_run: bool = False


class Erased(Output):
    person: str
    dry_run: bool
    deleted: dict[str, int] = Field(description="By kind, as in an export.")
    teams_deleted: list[str] = Field(description="Teams in which nobody else was left.")
    notes: list[str]


class Readmission(Input):
    handle: PersonHandle


class Readmitted(Output):
    handle: str


EXPORT_PERSON = Operation(
    "export_person",
    "All of a person's own data, decrypted, without anyone else's choices or any credential.",
    AboutPerson,
    PersonalExport,
    Rule(PEOPLE, About.PERSON),
    Route("GET", "/export"),
)
ERASE_PERSON = Operation(
    "erase_person",
    "Delete a person, their data and everything derived from it. It cannot be undone.",
    Erasure,
    Erased,
    Rule(PEOPLE, About.PERSON),
    Route("POST", "/erase"),
    writes=True,
)
READMIT_HANDLE = Operation(
    "readmit_handle",
    "Let imports take an erased handle again.",
    Readmission,
    Readmitted,
    Rule(OPERATOR, About.CALLER),
    writes=True,
)

OPERATIONS = (EXPORT_PERSON, ERASE_PERSON, READMIT_HANDLE)
