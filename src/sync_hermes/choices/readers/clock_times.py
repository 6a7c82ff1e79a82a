"""The time of day and the zone in a written date."""

import re
from datetime import UTC, time, timedelta, timezone

from sync_hermes.choices.readers.cells import quoted

# Hours east of UTC. Abbreviations in wide use for several zones (CST, IST, BST) are left out.
_ZONES = {
    **{"Z": 0, "UT": 0, "UTC": 0, "GMT": 0},
    **{"WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "SAST": 2},
    **{"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "BRT": -3},
    **{"WIB": 7, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9},
    **{"AWST": 8, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
}
_CLOCK = re.compile(
    r"""
    (?:(?<=\d)T|\b)(?P<hour>\d{1,2})(?=:\d\d|\ ?[ap]\.?m\b)
    (?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?)?
    (?:\ ?(?P<half>[ap])\.?m\b\.?)?
    (?:\ ?(?P<zone>(?-i:[A-Z]{1,5}|z|utc|gmt))(?![a-z/]))?
    (?:\ ?(?P<sign>[-+−])(?P<hours>\d{1,2})(?::?(?P<minutes>[0-5]\d))?
       (?:\ \(.+\)|\ [A-Z]{3,5}$)?)?  # Beside an offset, the zone's name adds nothing.
    """,
    re.VERBOSE | re.IGNORECASE,
)


def split_clock(text: str) -> tuple[str, time]:
    """The text without its time, and that time: midnight UTC where there is none."""
    found = _CLOCK.search(text)
    if found is None:
        return text, time(tzinfo=UTC)
    hour, zone = int(found["hour"]), _zone(found)
    if found["half"] and hour <= 12:
        hour = hour % 12 + (12 if found["half"] in "pP" else 0)
    microsecond = int((found["fraction"] or "").ljust(6, "0")[:6])
    try:
        clock = time(hour, int(found["minute"] or 0), int(found["second"] or 0), microsecond, zone)
    except ValueError:
        raise ValueError("has a time of day that does not exist") from None
    return f"{text[: found.start()]} {text[found.end() :]}".strip(" ,"), clock


def _zone(found: re.Match[str]) -> timezone:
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
