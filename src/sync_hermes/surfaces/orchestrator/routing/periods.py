"""Parses phrases such as "last month" or "since March" into date ranges."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from sync_hermes.surfaces.orchestrator.routing.phrasing import pattern

NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
NUMBER = rf"(?a:\d{{1,3}}|{'|'.join(NUMBERS)})"

_FIRST_YEAR = 1900  # The earliest year that the service accepts.
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tues", "wednes", "thurs", "fri", "satur", "sun")
_ORDINALS = ("first", "second", "third", "fourth")
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_UNIT = r"(?:day|week|month|quarter|year)"
_YEAR = r"(?:19|20)\d\d"
_OF_YEAR = rf"(?:,? (?:of )?(?:{_YEAR}|(?:last|this) year))?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_SPAN = (
    rf"(?:{_YEAR}-\d\d-\d\d|{_YEAR}[- ]?q[1-4]"
    rf"|(?:q[1-4]|h[12]|(?:{'|'.join(_ORDINALS)}) quarter){_OF_YEAR}"
    rf"|(?:{_DAY} (?:of )?)?{_MONTH}(?: {_DAY}\b)?{_OF_YEAR}"
    rf"|(?:last|past|previous|this|current) (?:{NUMBER} )?{_UNIT}s?|{NUMBER} {_UNIT}s? ago"
    rf"|today|yesterday|(?:last )?(?:{'|'.join(_WEEKDAYS)})day|{_YEAR})\b"
)
_PHRASE = pattern(
    r"(?:\b(?P<word>between|from|since|after|before|until|through|in|during|over|for|on|within) )?"
    rf"(?:the )?\b(?P<span>{_SPAN})(?:'s)?(?: (?:and|to|until|through|-) (?P<end>{_SPAN}))?"
)
# These need a preposition, since they are also ordinary words or part of a topic: "we may".
_NEEDS_WORD = pattern(rf"{_MONTH}|{_YEAR}|dec \d+")
_IN_SUBJECT = pattern(r"\b(?:about|regarding|on|for) (?:the |our )?$")


class Period(NamedTuple):
    phrase: str
    since: date | None  # If both are None, the phrase named a date that does not exist.
    until: date | None

    @property
    def quarter(self) -> str | None:
        """The name, such as 2025-Q3, if the period is exactly one quarter."""
        if self.since and (self.since, self.until) == _whole("quarter", self.since):
            return f"{self.since.year}-Q{(self.since.month + 2) // 3}"
        return None


def number(word: str) -> int:
    return int(word) if word.isdecimal() else NUMBERS.index(word.casefold()) + 1


def period_in(text: str, today: date) -> Period | None:
    for found in _PHRASE.finditer(text):
        word = (found["word"] or "").lower()
        if _NEEDS_WORD.fullmatch(found["span"]) and word in ("", "on"):
            continue
        before, after = text[: found.start("span")], text[found.end() :]
        if _IN_SUBJECT.search(before) and re.match(r" (?!and|in|on|about|with)\w", after):
            continue
        try:
            since, until = _bounds(word, found["span"], found["end"], today)
        except ValueError:
            since = until = None
        is_ancient = any(day and day.year < _FIRST_YEAR for day in (since, until))
        return Period(found[0], None, None) if is_ancient else Period(found[0], since, until)
    return None


def _bounds(word: str, span: str, end: str | None, today: date) -> tuple[date | None, date | None]:
    if end:
        until = _days(end.lower(), today)[1]
        return _days(span.lower(), until if span.isalnum() else today)[0], until
    first, last = _days(span.lower(), today)
    return {
        "since": (first, None),
        "after": (last + timedelta(1), None),
        "before": (None, first - timedelta(1)),
        "until": (None, last),
        "through": (None, last),
    }.get(word, (first, last))


def _days(span: str, today: date) -> tuple[date, date]:
    if re.fullmatch(r"\d+-\d+-\d+", span):
        return _whole("day", date.fromisoformat(span))
    if span in ("today", "yesterday"):
        return _whole("day", today - timedelta(span == "yesterday"))
    if (name := span.removeprefix("last ").removesuffix("day")) in _WEEKDAYS:
        back = (today.weekday() - _WEEKDAYS.index(name)) % 7
        return _whole("day", today - timedelta(back or 7 * span.startswith("last")))
    if ago := re.fullmatch(rf"({NUMBER}) ({_UNIT})s? ago", span):
        return _whole(ago[2], today - _length(ago[2]) * number(ago[1]))
    if near := re.fullmatch(rf"(last|past|previous|this|current) (\w+ )?({_UNIT})s?", span):
        which, count, unit = near.groups()
        if count or which == "past":
            return today - _length(unit) * number((count or "1").strip()), today
        return _whole(unit, today if which in ("this", "current") else today - _length(unit))
    if written := re.search(_YEAR, span):
        return _in_year(span.replace(written[0], ""), int(written[0]))
    days = _in_year(span, today.year - ("last year" in span))
    # Without a year, take the most recent such period that has begun.
    return days if days[0] <= today or "year" in span else _in_year(span, today.year - 1)


def _in_year(span: str, year: int) -> tuple[date, date]:
    if half := re.match(r"h([12])", span):
        first = date(year, int(half[1]) * 6 - 5, 1)
        return first, first + relativedelta(months=6, days=-1)
    for at, ordinal in enumerate(_ORDINALS):
        if ordinal in span or f"q{at + 1}" in span:
            return _whole("quarter", date(year, at * 3 + 1, 1))
    if month := re.search(_MONTH, span):
        day = re.search(r"\d+", span)
        first = date(year, _MONTHS.index(month[0][:3]) + 1, int(day[0]) if day else 1)
        return _whole("day" if day else "month", first)
    return _whole("year", date(year, 1, 1))


def _length(unit: str) -> relativedelta:
    months = {"month": 1, "quarter": 3, "year": 12}.get(unit, 0)
    return relativedelta(months=months, days={"day": 1, "week": 7}.get(unit, 0))


def _whole(unit: str, day: date) -> tuple[date, date]:
    first = {
        "day": day,
        "week": day - timedelta(day.weekday()),
        "month": day.replace(day=1),
        "quarter": date(day.year, (day.month - 1) // 3 * 3 + 1, 1),
        "year": date(day.year, 1, 1),
    }[unit]
    return first, first + _length(unit) - timedelta(1)
