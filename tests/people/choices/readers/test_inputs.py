"""Tests that apply to every file format: errors, limits, progress, and reading without loss."""

import csv
import io
import json
import subprocess
import sys
import zipfile
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sync_hermes.api.choice_table import ChoiceRow
from sync_hermes.core.errors import Invalid, NotFound, SyncError, TooLarge
from sync_hermes.core.grids.limits import Limits
from sync_hermes.people.choices.readers import read_bytes, read_path
from sync_hermes.people.choices.readers.models import ReadOptions

TABLE = b"person,scenario,choice\nann,s1,No\nbob,s1,No\ncy,s1,No\n"


def zip_of(*names: str) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in names:
            archive.writestr(name, "")
    return packed.getvalue()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf \r\n,,\r\n", "is empty"),
        (b"person,scenario,choice\n", "holds no choices"),
        (b"%PDF-1.7\n", "is a PDF"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", r"is an old Excel file \(xls\)"),
        (b"\x89PNG\r\n", "is an image"),
        (b"<!DOCTYPE html><html>", "is a web page"),
        (bytes(range(256)) * 9, "is not text"),
        (zip_of("mimetype", "content.xml"), "is an OpenDocument file"),
        (zip_of("votes.csv"), "is a zip file but no xlsx workbook"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_holds_no_choices_is_named(data: bytes, message: str) -> None:
    with pytest.raises(Invalid, match=rf"^votes\.csv: it {message}"):
        read_bytes(data, "votes.csv")


def test_paths_that_cannot_be_read(tmp_path: Path) -> None:
    with pytest.raises(NotFound, match=r"absent\.csv: no such file or folder"):
        read_path(tmp_path / "absent.csv")
    with pytest.raises(Invalid, match=r"the folder has no votes\.csv"):
        read_path(tmp_path)
    (tmp_path / "loop").symlink_to(tmp_path / "loop")
    with pytest.raises(Invalid, match="loop: it cannot be read"):
        read_path(tmp_path / "loop")


def test_a_file_past_the_size_limit(tmp_path: Path) -> None:
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(256_000_001)
    with pytest.raises(TooLarge, match="limit of 256 MB"):
        read_path(tmp_path / "huge.csv")


@pytest.mark.parametrize(
    ("data", "limit"),
    [
        (TABLE + b"," * 6_000, "5,000 columns"),
        (TABLE + b'"",' * 6_000, "5,000 columns"),
        (b"[" * 100_000, "32 levels of nesting"),
        (b"{}\n" + b'{"a":' * 100_000, "32 levels of nesting"),
        (b"[" + b"{}," * 4_000_001, "4,000,000 arrays and objects"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_limits_of_shape(data: bytes, limit: str) -> None:
    with pytest.raises(TooLarge, match=limit):
        read_bytes(data, "-")


@pytest.mark.parametrize("unit", ["choices", "rows", "cells", "characters"])
def test_limits_of_count(unit: str) -> None:
    limits = Limits(**{"records" if unit == "choices" else unit: 2})
    with pytest.raises(TooLarge, match=f"limit of 2 {unit}"):
        read_bytes(TABLE, "-", ReadOptions(limits=limits))


def test_progress_reaches_its_total() -> None:
    reports = []
    read_bytes(TABLE, "-", progress=lambda stage, done, total: reports.append((done, total)))
    assert reports == [(0, None), (3, 3)]


def test_importing_the_readers_loads_no_heavy_library() -> None:
    code = "import sys, sync_hermes.people.choices.readers; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"openpyxl", "charset_normalizer", "dateutil", "sqlalchemy"} & set(loaded)


awkward = st.text("ab é漢👍,;\t\"'\\\n[{", max_size=12)
names = awkward.filter(str.strip)
made_up_rows = st.builds(
    ChoiceRow,
    person=names,
    scenario=names,
    choice=names,
    rationale=awkward,
    decided_at=st.integers(0, 2**32).map(lambda seconds: datetime.fromtimestamp(seconds, UTC)),
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    rows=st.lists(made_up_rows, min_size=1, max_size=4),
    layout=st.sampled_from([",", ";", "\t", "json", "jsonl"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_what_is_written_is_read_back(rows: list[ChoiceRow], layout: str, encoding: str) -> None:
    columns = {"person", "scenario", "choice", "rationale", "decided_at"}
    records = [row.model_dump(mode="json", include=columns) for row in rows]
    text = io.StringIO()
    if layout == "json":
        json.dump(records, text, indent=1)
    elif layout == "jsonl":
        text.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    else:
        writer = csv.DictWriter(text, list(records[0]), delimiter=layout)
        writer.writeheader()
        writer.writerows(records)

    reading = read_bytes(text.getvalue().encode(encoding), "-")
    assert [row.model_dump(mode="json", include=columns) for row in reading.rows] == records


pieces = st.sampled_from(
    [*b'person choice scenario name date Why? Q1 1/2/24 , ; " { } [ ] : \xe9 \x00'.split(), b"\n"]
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(start=st.sampled_from([b"", TABLE, b'[{"']), rest=st.lists(pieces, max_size=30))
def test_any_bytes_are_read_or_refused(start: bytes, rest: list[bytes]) -> None:
    with suppress(SyncError):
        reading = read_bytes(start + b"".join(rest), "votes.json")
        assert reading.rows or reading.bad_rows
