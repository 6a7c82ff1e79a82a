"""Reads delegation preferences from a CSV or JSON file, and validates every row."""

from pathlib import Path

from pydantic import ValidationError

from sync_hermes.api.choice_table import BadRow, listing
from sync_hermes.api.fields import explain
from sync_hermes.api.trust import MOST_ROWS, PreferenceRow
from sync_hermes.core.decoding import decode
from sync_hermes.core.errors import Invalid
from sync_hermes.core.file_formats import is_json, is_zip, plain_text, refuse_other_formats
from sync_hermes.core.grids.cells import as_list, as_text, header_key, listed
from sync_hermes.core.grids.json_rows import json_rows
from sync_hermes.core.grids.limits import Limits
from sync_hermes.core.grids.models import GridRow, Sheet
from sync_hermes.core.grids.sheets import filled_cells, sheet_of_mappings, sheet_with_columns
from sync_hermes.core.input_files import file_errors_prefixed, past_limit, read_file

_COLUMNS = ("person", "delegate", "category")
_SAVE_AS = "Save the preferences as CSV."


def read_preferences(path: Path, encoding: str | None, notes: list[str]) -> list[PreferenceRow]:
    rows: list[PreferenceRow] = []
    bad_rows = []
    with file_errors_prefixed(str(path)):
        sheet = _sheet(read_file(path), path.name, encoding, notes)
        keys = [header_key(header) for header in sheet.headers]
        places = {column: keys.index(column) for column in _COLUMNS if column in keys}
        if any(keys.count(column) > 1 for column in places):
            raise Invalid("a column is there twice. Remove or rename one.")
        if ignored := [h for at, h in enumerate(sheet.headers) if h and at not in places.values()]:
            notes.append(f"Ignored columns: {listed(ignored)}.")
        for row in sheet.rows:
            try:
                rows += _preferences(row, places)
            except ValueError as error:
                cause = explain(error) if isinstance(error, ValidationError) else str(error)
                bad_rows.append(BadRow(line=row.line, cause=cause))
            if len(rows) + len(bad_rows) > MOST_ROWS:
                raise past_limit(MOST_ROWS, "preferences")
        if bad_rows:
            raise Invalid(f"nothing was imported, because of {listing(bad_rows)}")
        if not rows:
            raise Invalid("it holds no preferences. Give a file with at least one.")
    return rows


def _sheet(data: bytes, name: str, encoding: str | None, notes: list[str]) -> Sheet:
    if not data.strip():
        return Sheet([], iter(()))
    refuse_other_formats(data, _SAVE_AS)
    if is_zip(data):
        raise Invalid(f"it is a workbook or an archive. {_SAVE_AS}")
    text = plain_text(decode(data, encoding, notes), _SAVE_AS)
    if is_json(text, name):
        rows = json_rows(text, Limits(), lambda key: header_key(key) == "delegate", "preferences")
        return sheet_of_mappings(rows, Limits()) or Sheet([], iter(()))
    return sheet_with_columns(text, _COLUMNS[:2], "Name its columns so.")


def _preferences(row: GridRow, places: dict[str, int]) -> list[PreferenceRow]:
    if row.fault:
        raise ValueError(row.fault)
    cells = filled_cells(row, places)
    if missing := [column for column in _COLUMNS[:2] if column not in cells]:
        raise ValueError(f"{missing[0]} is empty")
    delegates = as_list(cells.pop("delegate"))
    if isinstance(delegates, str):
        delegates = [part for part in delegates.split("|") if part.strip()]
    whose = {column: as_text(cell) for column, cell in cells.items()}
    return [
        PreferenceRow.model_validate({**whose, "delegate": delegate, "line": row.line})
        for delegate in delegates
    ]
