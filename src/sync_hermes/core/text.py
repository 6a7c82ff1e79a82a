"""Text from outside, made comparable or safe to show."""

import re
import unicodedata
from collections.abc import Iterable

# A terminal's colour and cursor codes, control characters other than tab and line feed, and the
# marks that reorder or hide text.
_UNPRINTABLE = re.compile(
    "\x1b\\[[0-9;]*[A-Za-z]|"
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2060\u2066-\u2069\ufeff\U000e0000-\U000e007f]"
)


def printable(text: str) -> str:
    """The text without anything that could steer a terminal or hide from a reader."""
    return _UNPRINTABLE.sub("", text)


def one_line(text: str) -> str:
    """The printable text, with each run of white space as one space."""
    return " ".join(printable(" ".join(text.split())).split())


def fold(text: str) -> str:
    """The form in which two spellings of a name are equal, whatever their case."""
    return unicodedata.normalize("NFKC", text).casefold()


def shorten(text: str, most: int = 60) -> str:
    """One line of at most `most` characters, for a message or a table cell."""
    line = one_line(text)
    return line if len(line) <= most else line[: most - 1].rstrip() + "…"


def mentions(text: str, name: str | None) -> bool:
    """As whole words, in any letter case. But `IT` is not `it`."""
    if name and not (name.isupper() and len(name) <= 3):
        text, name = fold(text), fold(name)
    return bool(name and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text))


def listed(items: Iterable[str]) -> str:
    *rest, last = items
    return f"{', '.join(rest)} and {last}" if rest else last


def count_of(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
