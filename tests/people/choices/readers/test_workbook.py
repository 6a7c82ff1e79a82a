"""xlsx workbooks. All data here is made up."""

import io
import zipfile
from collections.abc import Sequence
from datetime import UTC, date, datetime

import pytest
from openpyxl import Workbook

from sync_hermes.core.errors import Invalid, TooLarge
from sync_hermes.people.choices.readers import ParsedFile, ReadOptions, read_bytes

HEADER = ["person", "scenario", "choice"]
VOTES = [HEADER, ["ann", "s1", "No"]]


def workbook(**sheets: Sequence[Sequence[object]]) -> Workbook:
    book = Workbook()
    book.remove(book.worksheets[0])
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(list(row))
    return book


def saved(book: Workbook, old: bytes = b"", new: bytes = b"") -> bytes:
    """The workbook's file, with one edit to its first sheet that openpyxl would not write."""
    plain, edited = io.BytesIO(), io.BytesIO()
    book.save(plain)
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(edited, "w") as target:
        for name in source.namelist():
            part = source.read(name)
            if name.endswith("sheet1.xml"):
                assert old in part
                part = part.replace(old, new, 1)
            target.writestr(name, part)
    return edited.getvalue()


def read(book: Workbook, sheet: str | None = None) -> ParsedFile:
    return read_bytes(saved(book), "misnamed.csv", ReadOptions(sheet=sheet))


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (7.0, "General", "7"),
        (0.1 + 0.7, "General", "0.8"),
        (0.07, "0%", "7%"),
        (7, "000", "007"),
        (False, "General", "FALSE"),
        (date(2024, 3, 5), "dd/mm/yyyy", "2024-03-05"),
    ],
)
def test_a_cell_reads_as_it_shows(value: object, number_format: str, shown: str) -> None:
    book = workbook(Votes=[HEADER, ["ann", "s1", value]])
    book["Votes"]["C2"].number_format = number_format
    assert read(book).rows[0].choice == shown


def test_title_dates_and_line_breaks() -> None:
    moment = datetime(2024, 3, 5, 14, 3, tzinfo=UTC)
    header = [None, *HEADER, "rationale", "date"]
    cells = [None, "ann", "s1", "No", "One_x000D_\nTwo", moment.replace(tzinfo=None)]
    book = workbook(Votes=[["Spring votes"], [], header, [], cells])
    book["Votes"].merge_cells("A1:F1")
    [row] = read(book).rows
    assert (row.line, row.rationale, row.decided_at) == (5, "One\nTwo", moment)


def test_a_cell_merged_downwards_holds_for_its_rows() -> None:
    book = workbook(Votes=[*VOTES, ["bob", None, "Yes"], ["cy", None, "No"]])
    book["Votes"].merge_cells("B2:B3")
    reading = read(book)
    assert [(row.person, row.scenario) for row in reading.rows] == [("ann", "s1"), ("bob", "s1")]
    assert [bad.line for bad in reading.bad_rows] == [4]


def test_a_cell_without_a_value_spoils_its_row_only_if_it_is_read() -> None:
    rows = [[*HEADER, "sum"], ["a", "s1", "#N/A"], ["b", "s1", "=C4"], ["c", "s1", "No", "=1/0"]]
    reading = read(workbook(Votes=rows))
    assert [row.person for row in reading.rows] == ["c"]
    assert reading.bad_rows[0].cause == "choice: holds the spreadsheet error #N/A"
    assert reading.bad_rows[1].cause.startswith("choice: is a formula with no saved result")


def test_a_formula_reads_as_its_saved_result() -> None:
    data = saved(workbook(Votes=[HEADER, ["ann", "s1", "=3+4"]]), b"</f>", b"</f><v>7</v>")
    assert read_bytes(data, "votes.xlsx").rows[0].choice == "7"


def test_a_wrongly_stated_size_loses_no_row() -> None:
    data = saved(workbook(Votes=VOTES), b'ref="A1:C2"', b'ref="A1:A1"')
    assert len(read_bytes(data, "votes.xlsx").rows) == 1


def test_finds_the_visible_sheet_with_the_choices() -> None:
    roster = [["name", "desk"], ["ann", "4"]]
    book = workbook(Intro=[["Read me"]], Roster=roster, Old=[HEADER, ["b", "s", "A"]], Now=VOTES)
    book["Old"].sheet_state = "hidden"
    reading = read(book)
    assert reading.rows[0].person == "ann"
    assert reading.notes[0].startswith("Read the sheet 'Now' and left out 'Intro', 'Roster', 'Old'")
    assert read(book, sheet="old").rows[0].person == "b"


def test_a_roster_is_not_read_in_place_of_a_broken_table() -> None:
    book = workbook(Roster=[["name", "desk"], ["ann", "4"]], Votes=[HEADER[:2], ["ann", "s1"]])
    with pytest.raises(Invalid, match="missing column choice"):
        read(book)


def test_doubt_about_the_sheet_is_a_message() -> None:
    book = workbook(May=VOTES, June=VOTES)
    with pytest.raises(Invalid, match=r"several sheets hold choices: 'May', 'June'.*--sheet"):
        read(book)
    with pytest.raises(Invalid, match=r"no sheet 'July'.*'May', 'June'"):
        read(book, sheet="July")


def test_a_form_in_a_workbook() -> None:
    [row] = read(workbook(Responses=[["Name", "How many seats?"], ["Ann", 12]])).rows
    assert (row.person, row.question, row.choice) == ("Ann", "How many seats?", "12")


def test_damage_is_a_message() -> None:
    book = workbook(Votes=VOTES)
    for data in (
        saved(book)[:-200],
        saved(book, b"</sheetData>", b""),
        saved(book, b"<worksheet", b'<!DOCTYPE w [<!ENTITY a "b">]><worksheet'),
    ):
        with pytest.raises(Invalid, match="damaged or cut off"):
            read_bytes(data, "votes.xlsx")


def test_a_small_file_that_unpacks_past_the_limit_is_refused() -> None:
    packed = io.BytesIO(saved(workbook(Votes=VOTES)))
    with (
        zipfile.ZipFile(packed, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/sharedStrings2.xml", "w") as part,
    ):
        for _ in range(257):
            part.write(b" " * 1_000_000)
    with pytest.raises(TooLarge, match="256 MB unpacked"):
        read_bytes(packed.getvalue(), "votes.xlsx")


def test_an_endless_merged_range_is_refused() -> None:
    merge = b'</sheetData><mergeCells><mergeCell ref="A2:A99999999"/></mergeCells>'
    with pytest.raises(TooLarge, match="merged cells"):
        read_bytes(saved(workbook(Votes=VOTES), b"</sheetData>", merge), "votes.xlsx")
