"""The ways in: a path, bytes, or the rows of a query."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from sync_hermes.choices.readers.decoding import decode
from sync_hermes.choices.readers.delimited import delimited_grid
from sync_hermes.choices.readers.files import naming, opening, read_file
from sync_hermes.choices.readers.form import form_records
from sync_hermes.choices.readers.formats import is_json, is_zip, refuse_other_formats
from sync_hermes.choices.readers.header import Sheet, find_header
from sync_hermes.choices.readers.json_rows import json_rows
from sync_hermes.choices.readers.limits import check_size
from sync_hermes.choices.readers.mappings import sheet_of_mappings
from sync_hermes.choices.readers.models import Reading, ReadOptions
from sync_hermes.choices.readers.polis import polis_records
from sync_hermes.choices.readers.polis_folder import is_polis_file, read_polis_folder
from sync_hermes.choices.readers.table import table_records
from sync_hermes.choices.readers.validation import validate
from sync_hermes.choices.readers.workbook import open_workbook
from sync_hermes.core.errors import Invalid
from sync_hermes.core.progress import Progress, silent

_DEFAULTS = ReadOptions()


def read_path(path: Path, options: ReadOptions = _DEFAULTS, progress: Progress = silent) -> Reading:
    """The choices in a file, or in a Polis export given by its folder or by one of its tables.

    A fault in one row is a bad row. One in the whole raises `NotFound`, `Invalid` or `TooLarge`.
    """
    with opening(str(path)):
        if path.is_dir():
            return _not_empty(_read_polis(path, options, progress))
        data = read_file(path)
        if is_polis_file(data):
            return _not_empty(_read_polis(path.parent, options, progress))
    return read_bytes(data, str(path), options, progress)


def read_bytes(
    data: bytes, name: str, options: ReadOptions = _DEFAULTS, progress: Progress = silent
) -> Reading:
    """The choices in a file's content. `name` is for messages, and a hint to the format."""
    with naming(name):
        check_size(len(data))
        refuse_other_formats(data)
        if is_polis_file(data):
            raise Invalid("it is one file of a Polis export. Give the export's folder instead.")
        if is_zip(data):
            return _not_empty(_read_workbook(data, options, progress))
        return _not_empty(_read_text(data, name, options, progress))


def read_records(
    records: Iterable[tuple[int, Mapping[str, object]]], options: ReadOptions = _DEFAULTS
) -> Reading:
    """The choices in a query's rows, each given with its position from 1. There may be none."""
    with naming("The query's result"):
        return _read_sheet(sheet_of_mappings(records, options), options, [], silent)


def _read_polis(folder: Path, options: ReadOptions, progress: Progress) -> Reading:
    notes: list[str] = []
    export = read_polis_folder(folder, options, notes)
    return validate(polis_records(export, notes), options, notes, progress)


def _read_workbook(data: bytes, options: ReadOptions, progress: Progress) -> Reading:
    notes: list[str] = []
    with open_workbook(data, options, notes) as sheet:
        return _read_sheet(sheet, options, notes, progress)


def _read_text(data: bytes, name: str, options: ReadOptions, progress: Progress) -> Reading:
    notes: list[str] = []
    text = decode(data, options.encoding, notes)
    if is_json(text, name):
        sheet = sheet_of_mappings(json_rows(text), options)
    else:
        sheet = find_header(delimited_grid(text, options.person_column), options)
    return _read_sheet(sheet, options, notes, progress)


def _read_sheet(
    sheet: Sheet | None, options: ReadOptions, notes: list[str], progress: Progress
) -> Reading:
    if sheet is None:
        return Reading()
    layout = form_records if sheet.is_form else table_records
    return validate(layout(sheet, options, notes), options, notes, progress)


def _not_empty(reading: Reading) -> Reading:
    if not (reading.rows or reading.bad_rows):
        raise Invalid("it holds no choices. Give a file with at least one.")
    return reading
