"""Parses dates and times in any unambiguous spelling. It never guesses a missing part."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from sync_hermes.core.errors import Invalid
from sync_hermes.core.grids.cells import as_text, quoted
from sync_hermes.people.choices.readers.models import DateOrder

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

# Hours east of UTC. Abbreviations in wide use for several zones (CST, IST, BST) are left out.
_ZONES = {
    **{"Z": 0, "UT": 0, "UTC": 0, "GMT": 0},
    **{"WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "SAST": 2},
    **{"MEZ": 1, "MESZ": 2, "OEZ": 2, "OESZ": 3},
    **{"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "BRT": -3},
    **{"WIB": 7, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9},
    **{"AWST": 8, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
}
_CLOCK = re.compile(
    r"""
    (?:(?<=\d)T|\b)(?P<hour>\d{1,2})(?=:\d\d|\ ?[ap]\.?m\b)
    (?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?)?
    (?:\ ?(?P<half>[ap])\.?m\b\.?)?
    (?:\ ?(?P<bracket>[(\[]))?
    (?:\ ?(?P<zone>(?-i:[A-Z]{1,5}|z|utc|gmt))(?![a-z/]))?
    (?:\ ?(?P<sign>[-+−])(?P<hours>\d{1,2})(?::?(?P<minutes>[0-5]\d))?
       (?:\ \(.+\)|\ [A-Z]{3,5}$)?)?  # Beside an offset, the zone's name adds nothing.
    (?(bracket)[)\]])
    """,
    re.VERBOSE | re.IGNORECASE,
)
_PLACE = re.compile(r" ?[(\[]([A-Z][a-z]+(?:/[\w+-]+){1,2})[)\]]$")  # As in (Europe/Berlin).
# Google Forms writes a.m. and p.m. in the form's language, and in some of them before the time.
_HALF_OF_DAY = re.compile(
    r"(?P<before>\d\d?:\d\d(?::\d\d)?)? ?"
    r"(?:(?P<am>a\. m\.|午前|上午|오전)|p\. m\.|午後|下午|오후)"
    r"(?(before)| ?(?P<after>\d\d?:\d\d(?::\d\d)?))"
)


def infer_date_order(column: Iterable[tuple[int, object]]) -> DateOrder | None:
    """Infers whether day or month comes first. Raises if that matters and no date settles it."""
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


def read_moment(cell: object, order: DateOrder | None, zone: tzinfo = UTC) -> datetime | None:
    """Parses a date cell. Returns None for "n/a" and the like, and raises ValueError if invalid.

    `zone` is that of a time that names none.
    """
    if isinstance(cell, datetime):
        return cell if cell.tzinfo else cell.replace(tzinfo=zone)
    text = " ".join(as_text(cell).split())
    if text.lower() in _NO_DATE:
        return None
    try:
        if place := _PLACE.search(text[:_LONGEST]):
            text, zone = text[: place.start()], zone_named(place[1])
        moment = _parse(text, order)
    except ValueError as error:
        raise ValueError(f"{quoted(cell)} {error}") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def zone_named(name: str) -> tzinfo:
    """Returns a zone such as Europe/Berlin, or raises ValueError."""
    try:
        return ZoneInfo(name)
    except (LookupError, OSError, ValueError):
        raise ValueError(f"has the unknown time zone {quoted(name)}") from None


def _in_english(found: re.Match[str]) -> str:
    return f" {found['before'] or found['after']} {'am' if found['am'] else 'pm'}"


def _split_clock(text: str) -> tuple[str, time]:
    """Splits a text into its date part and its time of day, which defaults to midnight."""
    found = _CLOCK.search(text)
    if found is None:
        return text, time()
    hour, zone = int(found["hour"]), _zone(found)
    if found["half"] and hour <= 12:
        hour = hour % 12 + (12 if found["half"] in "pP" else 0)
    microsecond = int((found["fraction"] or "").ljust(6, "0")[:6])
    try:
        clock = time(hour, int(found["minute"] or 0), int(found["second"] or 0), microsecond, zone)
    except ValueError:
        raise ValueError("has a time of day that does not exist") from None
    return f"{text[: found.start()]} {text[found.end() :]}".strip(" ,"), clock


def _parse(text: str, order: DateOrder | None) -> datetime:
    if len(text) > _LONGEST:
        raise ValueError(_NOT_A_DATE)
    if (number := _NUMBER.fullmatch(text)) and len(number[1]) != len("20240305"):
        return _numeric_moment(float(text), digits=len(number[1]))
    if _ISO.fullmatch(text):
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    day, clock = _split_clock(_HALF_OF_DAY.sub(_in_english, _WEEKDAY.sub("", text)))
    return datetime.combine(_day(day, order), clock)


def _numeric_moment(number: float, digits: int) -> datetime:
    """Reads Unix seconds, Unix milliseconds or spreadsheet days, told apart by their size."""
    if digits in (9, 10):
        return _UNIX_EPOCH + timedelta(seconds=number)
    if digits in (12, 13) and number > 3e11:  # A smaller number may be a date, like 202403051430.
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
    # Use only dateutil's word lists: its parser would fill in missing parts from today's date.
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


def _zone(found: re.Match[str]) -> timezone | None:
    if not (found["zone"] or found["sign"]):
        return None
    name = (found["zone"] or "UTC").upper()
    if name not in _ZONES:
        raise ValueError(
            f"has the unknown or ambiguous time zone {quoted(name)}. Write an offset, as in +05:30"
        )
    if not found["sign"]:
        return timezone(timedelta(hours=_ZONES[name]))
    offset = timedelta(hours=int(found["hours"]), minutes=int(found["minutes"] or 0))
    if offset > timedelta(hours=14):
        raise ValueError("has an offset that no time zone has")
    return timezone(offset if found["sign"] == "+" else -offset)
