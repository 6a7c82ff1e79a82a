"""Uploads choices. The preview form carries the file, so nothing is stored until it is accepted."""

import base64
import zlib
from typing import NamedTuple

from sync_hermes.api.choice_table import ChoiceRow, refuse
from sync_hermes.api.choices import PREVIEW_CHOICES, RECORD_CHOICES, NewChoices, Recorded
from sync_hermes.api.operation import Operation
from sync_hermes.core.errors import Forbidden, Invalid, TooLarge
from sync_hermes.people.choices.readers import ReadOptions, read_bytes
from sync_hermes.people.choices.readers.models import UPLOAD_LIMITS, DateOrder
from sync_hermes.surfaces.console.forms import Form, Upload
from sync_hermes.surfaces.console.page import NOTHING_SHOWN, Action, Page, Values, Visit
from sync_hermes.surfaces.console.roles import in_team
from sync_hermes.surfaces.console.subjects import Subject

_MAX_BYTES = 20 << 20
_ROWS_SHOWN = 8
_DATE_ORDERS: dict[str, DateOrder] = {"dmy": "dmy", "mdy": "mdy"}


class Preview(NamedTuple):
    recorded: Recorded
    rows: list[ChoiceRow]
    questions: dict[str, str]  # By scenario, since a file may give a question in only one row.
    name: str
    packed: str


def _load(visit: Visit) -> Values:
    values = in_team(visit)
    if values["team"].role is None:
        raise Forbidden("Your grant lets you read this team's views, and nothing else.")
    return values


def _preview(visit: Visit, form: Form) -> Preview:
    if form.file is None:
        raise Invalid("Choose a file first.")
    recorded, rows = _submit(visit, PREVIEW_CHOICES, form, form.file)
    packed = base64.b64encode(zlib.compress(form.file.content)).decode()
    questions = {row.scenario: row.question for row in rows if row.scenario and row.question}
    return Preview(recorded, rows[:_ROWS_SHOWN], questions, form.file.name, packed)


def _record(visit: Visit, form: Form) -> Recorded:
    try:
        packed = base64.b64decode(form.fields["packed"], validate=True)
        file = Upload(form.fields["name"], zlib.decompressobj().decompress(packed, _MAX_BYTES + 1))
    except (KeyError, ValueError, zlib.error):
        raise Invalid("The file did not arrive whole. Choose it again.") from None
    # Compare with the preview before the write. Planning a large file again under the write's lock
    # would block every other writer.
    visit.results["preview"] = preview = _preview(visit, Form(form.fields, file))
    visit.check(preview.recorded)
    return _submit(visit, RECORD_CHOICES, form, file)[0]


def _submit(
    visit: Visit, operation: Operation[NewChoices, Recorded], form: Form, file: Upload
) -> tuple[Recorded, list[ChoiceRow]]:
    # Check membership first: recording would create a missing team, and parsing is costly.
    _load(visit)
    if len(file.content) > _MAX_BYTES:
        raise TooLarge(f"A file may be {_MAX_BYTES >> 20} MB here. Use `sync-hermes import`.")
    order = _DATE_ORDERS.get(form.fields.get("date_order", ""))
    options = ReadOptions(order, limits=UPLOAD_LIMITS)
    reading = read_bytes(file.content, file.name, options)
    if not reading.rows:
        raise refuse(reading.bad_rows)
    recorded = visit.send(
        operation, form, choices=reading.rows, skip_bad=True, even_if_deleted=False
    )
    recorded.include(reading.bad_rows, reading.notes)
    return recorded, reading.rows


_PREVIEW = Subject(
    "preview",
    None,
    Recorded,
    lambda one: {"what is new": one.added, "what it would update": one.updated},
)
_ACTIONS = {
    "preview": Action(PREVIEW_CHOICES, None, _preview, on=NOTHING_SHOWN),
    "record": Action(RECORD_CHOICES, None, _record, on=_PREVIEW),
}

PAGES = (Page("/teams/{team}/upload", "upload", _load, _ACTIONS, max_body=32 << 20),)
