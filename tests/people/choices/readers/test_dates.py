"""How `decided_at` may be written. All data here is made up."""

import pytest

from sync_hermes.core.errors import Invalid
from sync_hermes.people.choices.readers import ParsedFile, ReadOptions, read_records
from sync_hermes.people.choices.readers.models import DateOrder


def read(*dates: object, order: DateOrder | None = None) -> ParsedFile:
    rows = [{"person": "ann", "scenario": "s1", "choice": "No", "date": date} for date in dates]
    return read_records(enumerate(rows, 1), ReadOptions(date_order=order))


def moments(reading: ParsedFile) -> list[str]:
    assert reading.bad_rows == []
    return [str(row.decided_at).removesuffix("+00:00") for row in reading.rows]


@pytest.mark.parametrize(
    "written",
    [
        "2024-03-15T14:03:11Z",
        "2024-03-15 14:03:11",
        "2024-03-15 15:03:11+01",
        "2024-03-15 19:33:11 +0530",
        "2024-03-15 14:03:11 UTC",
        "2024-03-15 15:03:11 +0100 CET",
        "20240315T140311Z",
        "2024/03/15 3:03:11 PM GMT+1",
        "2024/03/15 9:03:11\u202fam EST",
        "15.03.2024, 14:03:11",
        "3/15/24 2:03:11 p.m.",
        "March 15th, 2024 at 2:03:11 PM",
        "Fri, 15 Mar 2024 06:03:11 -0800",
        "Fri Mar 15 21:03:11 WIB 2024",
        "Fri Mar 15 2024 15:03:11 GMT+0100 (Central European Standard Time)",
        "2024年3月15日 14:03:11",
        "1710511391",
        1710511391,
        1710511391000.0,
        "45366.585544",
    ],
)
def test_spellings_of_one_moment(written: object) -> None:
    assert moments(read(written)) == ["2024-03-15 14:03:11"]


@pytest.mark.parametrize(
    "written", ["2024-3-5", "20240305", "5-Mar-24", "Tuesday, 5 March 2024", "2024-03-05 12 AM"]
)
def test_spellings_of_one_day(written: str) -> None:
    assert moments(read(written)) == ["2024-03-05 00:00:00"]


@pytest.mark.parametrize("written", ["", "N/A", "NULL", float("nan")])
def test_no_date(written: object) -> None:
    assert read(written).rows[0].decided_at is None


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        *((part, "is not a whole date") for part in ("March 5", "March 2024", "2024", "14:03")),
        *((other, "is not a whole date") for other in ("Friday", "1.71051E+12", "2024-W10", "7")),
        ("2024-02-30", "is a day that does not exist"),
        ("13/13/2024", "is a day that does not exist"),
        ("2024-03-05 25:00", "time of day that does not exist"),
        ("2024-03-05 14:03 IST", "unknown or ambiguous time zone 'IST'"),
        ("0001-01-01T00:00+05:00", "not between 1900 and 2200"),
    ],
)
def test_what_is_no_date_makes_a_bad_row(written: str, cause: str) -> None:
    [bad] = read(written).bad_rows
    assert bad.cause.startswith("decided_at: ")
    assert cause in bad.cause


@pytest.mark.parametrize(("later", "day"), [("25/03/2024", "03-05"), ("03/25/2024", "05-03")])
def test_a_later_date_settles_the_order(later: str, day: str) -> None:
    assert moments(read("05/03/2024", later)) == [f"2024-{day} 00:00:00", "2024-03-25 00:00:00"]


@pytest.mark.parametrize("others", [[], ["31/02/2024"], ["25/03/2024", "03/25/2024"]])
def test_an_unsettled_order_is_a_message(others: list[str]) -> None:
    with pytest.raises(Invalid, match=r"line 2: the date '05/03/2024' is ambiguous.*--date-order"):
        read("04/04/2024", "05/03/2024", *others)


def test_a_date_that_reads_the_same_either_way_needs_no_order() -> None:
    assert moments(read("04/04/2024")) == ["2024-04-04 00:00:00"]


def test_a_given_order_holds_for_every_row() -> None:
    reading = read("05/03/2024", "25/03/2024", order="mdy")
    assert str(reading.rows[0].decided_at).startswith("2024-05-03")
    assert reading.bad_rows[0].cause == "decided_at: '25/03/2024' is not a date in the order mdy"
