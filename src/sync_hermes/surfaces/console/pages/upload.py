"""Uploads choices. The preview form carries the file, so nothing is stored until it is accepted."""

import base64
import zlib

from sync_hermes.api.choice_table import refuse
from sync_hermes.api.choices import PREVIEW_CHOICES, RECORD_CHOICES, NewChoices, Recorded
from sync_hermes.api.operation import Operation
from sync_hermes.core.errors import Forbidden, Invalid, TooLarge
from sync_hermes.people.choices.readers import ParsedFile, Unsure, read_bytes
from sync_hermes.surfaces.console.forms import Form, Upload
from sync_hermes.surfaces.console.page import NOTHING_SHOWN, Action, Page, Values, Visit
from sync_hermes.surfaces.console.pages.upload_preview import Preview
from sync_hermes.surfaces.console.pages.upload_settings import UploadSettings
from sync_hermes.surfaces.console.roles import in_team
from sync_hermes.surfaces.console.subjects import Subject

_MAX_BYTES = 20 << 20


def _load(visit: Visit) -> Values:
    values = in_team(visit)
    if values["team"].role is None:
        raise Forbidden("Your grant lets you read this team's views, and nothing else.")
    return values


def _upload(visit: Visit, form: Form) -> Preview:
    if form.file is None:
        raise Invalid("Choose a file first.")
    return _preview(visit, form, form.file, UploadSettings().changed_by(form.fields))


def _change(visit: Visit, form: Form) -> None:
    file, shown = _carried_file(form), UploadSettings.shown_in(form.fields)
    try:
        preview = _preview(visit, form, file, shown.changed_by(form.fields))
    # Show the last preview again, or the person would have to start over with the file.
    except (Invalid, Forbidden) as refusal:
        preview = _preview(visit, form, file, shown)
        preview.refusal = str(refusal)
    visit.results["preview"] = preview


def _record(visit: Visit, form: Form) -> Recorded | None:
    file, shown = _carried_file(form), UploadSettings.shown_in(form.fields)
    if shown.changed_by(form.fields) != shown:
        # Only what a preview has shown is recorded.
        _change(visit, form)
        return None
    # Compare with the preview before the write. Planning a large file again under the write's lock
    # would block every other writer.
    visit.results["preview"] = preview = _preview(visit, form, file, shown)
    if not (preview.reading and preview.recorded):
        return None
    visit.check(preview.recorded)
    return _send(visit, RECORD_CHOICES, form, preview.reading, shown)


def _carried_file(form: Form) -> Upload:
    try:
        packed = base64.b64decode(form.fields["packed"], validate=True)
        return Upload(form.fields["name"], zlib.decompressobj().decompress(packed, _MAX_BYTES + 1))
    except (KeyError, ValueError, zlib.error):
        raise Invalid("The file did not arrive whole. Choose it again.") from None


def _preview(visit: Visit, form: Form, file: Upload, settings: UploadSettings) -> Preview:
    # Check membership first: recording would create a missing team, and parsing is costly.
    _load(visit)
    if len(file.content) > _MAX_BYTES:
        raise TooLarge(f"A file may be {_MAX_BYTES >> 20} MB here. Use `sync-hermes import`.")
    packed = base64.b64encode(zlib.compress(file.content)).decode()
    try:
        reading = read_bytes(file.content, file.name, settings.read_options)
    except Unsure as unsure:
        return Preview(file.name, packed, settings, unsure.layout, unsure.columns, unsure.doubts)
    if not reading.rows:
        raise refuse(reading.bad_rows, good=0)
    preview = Preview(file.name, packed, settings, reading.layout, reading.columns)
    preview.reading = reading
    preview.recorded = _send(visit, PREVIEW_CHOICES, form, reading, settings)
    return preview


def _send(
    visit: Visit,
    operation: Operation[NewChoices, Recorded],
    form: Form,
    reading: ParsedFile,
    settings: UploadSettings,
) -> Recorded:
    fixed = {"skip_bad": True, "even_if_deleted": False, "check_names": True}
    recorded = visit.send(operation, form, choices=reading.rows, names=settings.names, **fixed)
    recorded.include(reading.bad_rows, reading.notes)
    return recorded


_PREVIEW = Subject(
    "preview",
    None,
    Recorded,
    lambda one: {
        "what is new": one.added,
        "what it would update": one.updated,
        "who is new": one.new_people,
    },
)
_ACTIONS = {
    "preview": Action(PREVIEW_CHOICES, None, _upload, on=NOTHING_SHOWN),
    "change": Action(PREVIEW_CHOICES, None, _change, on=_PREVIEW),
    "record": Action(RECORD_CHOICES, None, _record, on=_PREVIEW),
}

PAGES = (Page("/teams/{team}/upload", "upload", _load, _ACTIONS, max_body=32 << 20),)
