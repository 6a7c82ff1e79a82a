"""Converts a cell of any type to the text or the list that a person would see in it."""

import json
import math
import re
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

from sync_hermes.core.grids.models import Unreadable
from sync_hermes.core.json_limits import MAX_ITEMS
from sync_hermes.core.text import fold, shorten, with_line_feeds

_JSON_LIST = re.compile(r'\s*\[\s*["\]]')
_MOST_LISTED = 12
_NOT_A_LETTER = re.compile(r"[\W_]+")


def is_empty(cell: object) -> bool:
    if isinstance(cell, str):
        return not cell.strip()
    # Data frames write NaN where a value is missing.
    return cell is None or cell == [] or (isinstance(cell, float) and math.isnan(cell))


def as_text(cell: object) -> str:
    """Returns the cell as text. Raises ValueError unless it holds exactly one value."""
    match cell:
        case str():
            return with_line_feeds(cell)
        case bool():
            return "true" if cell else "false"
        case float() if cell.is_integer():
            return str(int(cell))
        case datetime() if cell.time() == time.min and cell.tzinfo is None:
            return cell.date().isoformat()
        case int() | float() | Decimal() | UUID() | date() | time() | timedelta():
            return str(cell)
        case Unreadable():
            raise ValueError(cell.cause)
        case list() | tuple():
            raise ValueError("is a list, where one value is needed")
    raise ValueError("is an object, where text or a number is needed")


def as_list(cell: object) -> list[str] | str:
    """Returns the cell's items if it is a list.

    Otherwise returns its text, for the caller to split.
    """
    if isinstance(cell, str) and _JSON_LIST.match(cell) and cell.count(",") < MAX_ITEMS:
        try:
            cell = json.loads(cell)
        except (ValueError, RecursionError):
            return as_text(cell)
    if isinstance(cell, list | tuple):
        return [as_text(item) for item in cell if not is_empty(item)]
    return as_text(cell)


def as_label(cell: object) -> str:
    """Returns the cell's text for use as a header or a name, or "" if it has none."""
    try:
        return "" if is_empty(cell) else as_text(cell).strip()
    except ValueError:
        return ""


def quoted(cell: object) -> str:
    """The cell, short and safe to show in a message."""
    return repr(shorten(as_label(cell)))


def listed(cells: Iterable[object]) -> str:
    names = [quoted(cell) for cell in cells]
    more = len(names) - _MOST_LISTED
    return ", ".join(names[:_MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def header_key(header: object) -> str:
    """Normalizes a header, so that `First choice`, `first-choice:` and `firstChoice` are equal."""
    return _NOT_A_LETTER.sub("", fold(as_label(header)))
