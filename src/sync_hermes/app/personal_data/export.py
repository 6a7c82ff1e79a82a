"""Exports a person's data, with names in place of internal ids where possible."""

import base64
import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from sqlalchemy import Column, Select, select

from sync_hermes.access.audit.handlers import entries_of
from sync_hermes.access.call import Call
from sync_hermes.access.tables import people
from sync_hermes.api.fields import AboutPerson
from sync_hermes.api.personal_data import PersonalExport
from sync_hermes.app.personal_data.inventory import INVENTORY, PersonalRows
from sync_hermes.core.encryption import Cipher
from sync_hermes.core.schema import metadata
from sync_hermes.people.choices.store import newest_first
from sync_hermes.people.choices.tables import choices, pending_choices, scenarios

Record = dict[str, Any]

_NAMED_BY = {"teams": "handle", "people": "handle", "questions": "question", "secrets": "name"}
_INTERNAL_COLUMNS = ("tenant_id", "folded")


def export_person(cipher: Cipher, call: Call, _: AboutPerson) -> PersonalExport:
    @cache
    def name_of(table: str, id_: int) -> object:
        return call.db.scalar(select(metadata.tables[table].c[_NAMED_BY[table]]).filter_by(id=id_))

    own = select(*people.c["handle", "created_at", "opted_out"]).filter_by(id=call.person.id)
    data = {"person": [dict(call.db.execute(own).mappings().one())], "choices": _choices(call)}
    for kind in INVENTORY:
        query = rows_of(kind, call.person.id)
        data[kind.name] = [
            dict(
                _shown(*pair, cipher, name_of)
                for pair in zip(query.selected_columns, row, strict=True)
            )
            for row in call.db.execute(query)
        ]
    data["audit"] = entries_of(call, call.person)
    return PersonalExport(person=call.person.handle, exported_at=call.at, data=data)


def rows_of(kind: PersonalRows, person_id: int) -> Select[*tuple[Any, ...]]:
    own = kind.person_column.table
    table = own if kind.child is None else kind.child
    left_out = (*kind.withheld, *_INTERNAL_COLUMNS, kind.person_column.name)
    return (
        select(*(column for column in table.c if column.name not in left_out))
        .select_from(own if table is own else table.join(own))
        .where(kind.person_column == person_id, *kind.only)
        .order_by(*table.primary_key)
    )


def _choices(call: Call) -> list[Record]:
    described = newest_first().add_columns(*scenarios.c["context", "category", "options"])
    rows = call.db.execute(described.where(choices.c.person_id == call.person.id)).mappings().all()
    return [
        {
            "person": call.person.handle,
            **row,
            "decided_at": row["decided_at"] if row["dated"] else None,
        }
        for row in reversed(rows)
    ]


def _shown(
    column: Any, value: Any, cipher: Cipher, name_of: Callable[[str, int], object]
) -> tuple[str, Any]:
    assert isinstance(column, Column)
    if column.name.startswith("encrypted_"):
        return column.name.removeprefix("encrypted_"), value and cipher.decrypt(value)
    if column.table.name == "profiles" and isinstance(value, bytes):
        with suppress(ValueError):
            return column.name, json.loads(value)
    if isinstance(value, bytes):
        try:
            return column.name, value.decode()
        except UnicodeDecodeError:
            return f"{column.name}_base64", base64.b64encode(value).decode()
    if column is pending_choices.c.recorded_by:
        return column.name, name_of("people", value)
    for table in (key.column.table.name for key in column.foreign_keys):
        if table in _NAMED_BY:
            return column.name.removesuffix("_id"), value and name_of(table, value)
    return column.name, value
