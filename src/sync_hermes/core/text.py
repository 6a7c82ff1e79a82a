"""Normalizes untrusted text for comparison, and makes it safe to display."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

# A terminal's colour and cursor codes, control characters other than tab and line feed, and the
# marks that reorder or hide text.
_UNPRINTABLE = re.compile(
    "\x1b\\[[0-9;]*[A-Za-z]|"
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2060\u2066-\u2069\ufeff\U000e0000-\U000e007f]"
)
_ACCENT = re.compile("[\u0300-\u036f]")
_SPACE = re.compile(r"\s")
_PART = 100_000


def printable(text: str) -> str:
    """Removes terminal escape codes, control characters and invisible formatting marks."""
    return _UNPRINTABLE.sub("", text)


def one_line(text: str) -> str:
    """The printable text, with each run of white space as one space."""
    lines = (" ".join(printable(" ".join(part.split())).split()) for part in parts_of(text))
    return " ".join(filter(None, lines))


def parts_of(text: str) -> Iterator[str]:
    """Yields a long text in parts that end at white space.

    Splitting all of it into words at once would take 20 times its size in memory.
    """
    start = 0
    while space := _SPACE.search(text, start + _PART):
        yield text[start : space.start()]
        start = space.start()
    yield text[start:]


def fold(text: str) -> str:
    """Normalizes a name for comparison, ignoring case and Unicode form."""
    return unicodedata.normalize("NFKC", text).casefold()


def without_accents(text: str) -> str:
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", text)))


def shorten(text: str, most: int = 60) -> str:
    """One line of at most `most` characters, for a message or a table cell."""
    line = one_line(text)
    return line if len(line) <= most else line[: most - 1].rstrip() + "…"


def mentions(text: str, name: str | None) -> bool:
    """Returns whether the text has `name` as whole words.

    Ignores case, except for names like `IT`.
    """
    if name and not (name.isupper() and len(name) <= 3):
        text, name = fold(text), fold(name)
    return bool(name and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text))


def listed(items: Iterable[str]) -> str:
    *rest, last = items
    return f"{', '.join(rest)} and {last}" if rest else last


def count_of(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def with_line_feeds(text: str) -> str:
    # Two returns before a line feed come from writing CRLF through a Windows text stream.
    return re.sub(r"\r\r?\n|\r", "\n", text) if "\r" in text else text
