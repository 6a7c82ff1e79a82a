"""Opens an xlsx workbook within size limits, and finds the sheet that holds the choices."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, cast

from sync_hermes.core.errors import Invalid, SyncError
from sync_hermes.core.grids.cells import listed, quoted
from sync_hermes.core.grids.limits import Limits
from sync_hermes.core.grids.models import GridRow
from sync_hermes.core.input_files import past_limit
from sync_hermes.core.text import fold
from sync_hermes.people.choices.readers.header import columns_lacking, find_header
from sync_hermes.people.choices.readers.models import SAVE_AS, ChoiceSheet, Layout, ReadOptions
from sync_hermes.people.choices.readers.workbook_limits import LimitedArchive
from sync_hermes.people.choices.readers.worksheet import worksheet_grid

if TYPE_CHECKING:
    from openpyxl.worksheet._read_only import ReadOnlyWorksheet

_MAX_WORKBOOK_PARTS = 5_000


class _Damaged(Invalid):
    """The workbook is corrupt, so its other sheets are not tried."""


@contextmanager
def open_workbook(data: bytes, options: ReadOptions, notes: list[str]) -> Iterator[ChoiceSheet]:
    from openpyxl.reader.excel import ExcelReader

    with warnings.catch_warnings():
        # openpyxl warns of styles and extensions that it could not write back. We only read.
        warnings.filterwarnings("ignore", module="openpyxl")
        with _refusing_damage():
            _check_archive(data, options.limits)
            reader = ExcelReader(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
            reader.archive = LimitedArchive(io.BytesIO(data), options.limits)
            reader.read()
        with closing(reader.wb) as book:
            tabs = cast("list[ReadOnlyWorksheet]", book.worksheets)
            title, sheet = _choose_sheet(_offered(tabs, options.sheet), options)
            others = [tab.title for tab in tabs if tab.title != title]
            if others and not options.sheet:
                notes.append(
                    f"Read the sheet {quoted(title)} and left out {listed(others)}. "
                    "Give --sheet to read another."
                )
            yield sheet


def _check_archive(data: bytes, limits: Limits) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
    names = {part.filename for part in parts}
    if {"mimetype", "content.xml"} <= names:
        raise Invalid(f"it is an OpenDocument file, such as ods. {SAVE_AS}")
    if not any(name.startswith("xl/") and name.endswith("book.xml") for name in names):
        raise Invalid(f"it is a zip file but no xlsx workbook. Unpack it first. {SAVE_AS}")
    if len(parts) > _MAX_WORKBOOK_PARTS:
        raise past_limit(_MAX_WORKBOOK_PARTS, "parts in a workbook", "Save the sheet as CSV.")
    # Spreadsheets use no other compression, and zipfile would unpack others without a limit.
    if any(part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts):
        raise Invalid(f"it is packed in a way that spreadsheets do not use. {SAVE_AS}")
    # zipfile stops at a part's stated size, so a part cannot unpack to more than it states.
    if sum(part.file_size for part in parts) > limits.unpacked_megabytes * 1_000_000:
        raise past_limit(limits.unpacked_megabytes, "MB unpacked", "Save the sheet as CSV.")


def _offered(tabs: "list[ReadOnlyWorksheet]", title: str | None) -> "list[ReadOnlyWorksheet]":
    """Returns the sheet with that title, or all visible sheets if no title is given."""
    if title is None:
        return [tab for tab in tabs if tab.sheet_state == "visible"]
    if named := [tab for tab in tabs if fold(tab.title).strip() == fold(title).strip()]:
        return named
    titles = listed(tab.title for tab in tabs)
    raise Invalid(f"it has no sheet {quoted(title)}. Give --sheet with one of {titles}.")


def _choose_sheet(tabs: "list[ReadOnlyWorksheet]", options: ReadOptions) -> tuple[str, ChoiceSheet]:
    sheets: dict[str, ChoiceSheet] = {}
    refusals = []
    for tab in tabs:
        try:
            sheets[tab.title] = find_header(_grid(tab, options.limits), options)
        except _Damaged:
            raise
        except Invalid as refusal:
            refusals.append(f"sheet {quoted(tab.title)}: {refusal}")
    if not sheets:
        raise Invalid(refusals[0] if refusals else "it has no visible sheet. Give --sheet.")

    lacking = {
        title: len(columns_lacking(sheet.headers, options))
        for title, sheet in sheets.items()
        if sheet.layout is Layout.TABLE
    }
    tables = [title for title, count in lacking.items() if count == 0]
    # Prefer a table that lacks a column, or a roster on another sheet would be read as a form.
    broken = [title for title, count in lacking.items() if count == 1]
    forms = [title for title, sheet in sheets.items() if sheet.layout is not Layout.TABLE]
    titles = tables or broken[:1] or forms or list(sheets)[:1]
    if len(titles) > 1:
        raise Invalid(f"several sheets hold choices: {listed(titles)}. Name one with --sheet.")
    return titles[0], sheets[titles[0]]


def _grid(tab: "ReadOnlyWorksheet", limits: Limits) -> Iterator[GridRow]:
    with _refusing_damage():
        yield from worksheet_grid(tab, limits.cells)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except SyncError:
        raise
    # openpyxl has no exception for a corrupt file, and raises whatever its parser runs into.
    except Exception as error:
        raise _Damaged(
            "the workbook is damaged or cut off. Save or download it again, or save it as CSV."
        ) from error
