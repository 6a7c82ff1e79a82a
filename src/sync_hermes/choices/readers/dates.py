"""A date in any spelling that leaves no doubt. No part of it is ever guessed or filled in."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from sync_hermes.choices.readers.cells import as_text, quoted
from sync_hermes.choices.readers.clock_times import split_clock
from sync_hermes.choices.readers.models import DateOrder
from sync_hermes.core.errors import Invalid

_NO_DATE = {"-", "n/a", "na", "nan", "nat", "none", "null", "\\n"}
_ISO = re.compile(r"\d{4}-?\d\d-?\d\d([T ]\d\d:?\d\d.*)?")
_NUMBER = re.compile(r"(\d+)(\.\d+)?")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)[.日]?")
_YEAR_LAST = re.compile(r"(?<![\d/.-])(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)(?!\d)")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ", re.IGNORECASE)
_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_LONGEST = 100
_NOT_A_DATE = "is not a whole date. Write it as 2024-03-05 or 2024-03-05 14:30"


def infer_date_order(column: Iterable[tuple[int, object]]) -> DateOrder | None:
    """The order of day and month that a column shows. Raises if it is needed and not shown."""
    shown: dict[DateOrder, int] = {}
    doubtful = None
    for line, cell in column:
        if isinstance(cell, str) and (found := _YEAR_LAST.search(cell[:_LONGEST])):
            days = _possible_days(found)
            if len(days) == 1:
                shown.setdefault(next(iter(days)), line)
            elif len(set(days.values())) == 2:
                doubtful = doubtful or (line, cell)
    if len(shown) == 1:
        return next(iter(shown))
    if doubtful is None:
        return None
    why = "no other date settles it"
    if shown:
        why = f"line {shown['dmy']} has the day first but line {shown['mdy']} the month"
    raise Invalid(
        f"line {doubtful[0]}: the date {quoted(doubtful[1])} is ambiguous, and {why}. "
        "Give --date-order dmy (day first) or --date-order mdy (month first)."
    )


def read_moment(cell: object, order: DateOrder | None) -> datetime | None:
    """The moment in a cell, or None where it says there is none. Raises ValueError."""
    if isinstance(cell, datetime):
        return cell
    text = " ".join(as_text(cell).split())
    if text.lower() in _NO_DATE:
        return None
    try:
        return _parse(text, order)
    except ValueError as error:
        raise ValueError(f"{quoted(cell)} {error}") from None


def _parse(text: str, order: DateOrder | None) -> datetime:
    if len(text) > _LONGEST:
        raise ValueError(_NOT_A_DATE)
    if (number := _NUMBER.fullmatch(text)) and len(number[1]) != len("20240305"):
        return _counted_moment(float(text), digits=len(number[1]))
    if _ISO.fullmatch(text):
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    day, clock = split_clock(_WEEKDAY.sub("", text))
    return datetime.combine(_day(day, order), clock)


def _counted_moment(number: float, digits: int) -> datetime:
    """Each count is taken only at a size that puts it in our own times, so none overlap."""
    if digits in (9, 10):
        return _UNIX_EPOCH + timedelta(seconds=number)
    if digits in (12, 13) and number > 3e11:  # Below that, it may be 202403051430.
        return _UNIX_EPOCH + timedelta(milliseconds=number)
    if 30_000 <= number < 70_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    raise ValueError(_NOT_A_DATE)


def _day(text: str, order: DateOrder | None) -> date:
    if found := _YEAR_LAST.fullmatch(text):
        days = _possible_days(found)
        if order and days and order not in days:
            raise ValueError(f"is not a date in the order {order}")
        day = days.get(order) if order else next(iter(days.values()), None)
    elif found := _YEAR_FIRST.fullmatch(text):
        day = _existing_day(found[1], int(found[2]), int(found[3]))
    else:
        day = _existing_day(*_parts_with_month_name(text))
    if day is None:
        raise ValueError("is a day that does not exist")
    return day


def _possible_days(found: re.Match[str]) -> dict[DateOrder, date]:
    first, second, year = int(found[1]), int(found[2]), found[3]
    days: dict[DateOrder, date | None] = {
        "dmy": _existing_day(year, month=second, day=first),
        "mdy": _existing_day(year, month=first, day=second),
    }
    return {order: day for order, day in days.items() if day}


def _parts_with_month_name(text: str) -> tuple[str, int, int]:
    # Only dateutil's words are used: its parser takes what is missing from today's date.
    from dateutil.parser import parserinfo

    words = re.findall(r"\d+|[^\W\d]+", text.lower())
    words = [word for word in words if word not in parserinfo.JUMP]
    numbers = [word for word in words if word.isdecimal()]
    if len(words) == 3 and len(numbers) == 2:
        day, year = sorted(numbers, key=lambda number: len(number) == 4)
        for month, names in enumerate(parserinfo.MONTHS, 1):
            if len(day) <= 2 and len(year) in (2, 4) and any(n.lower() in words for n in names):
                return year, month, int(day)
    raise ValueError(_NOT_A_DATE)


def _existing_day(year: str, month: int, day: int) -> date | None:
    century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900
    try:
        return date(century + int(year), month, day)
    except ValueError:
        return None
