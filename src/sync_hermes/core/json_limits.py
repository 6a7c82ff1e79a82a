"""Checks the size of a caller's JSON before it is parsed and before it is validated.

A parsed `{}` takes 25 times its three bytes, so a limit on bytes alone does not bound the memory.
"""

import re
from typing import Any

from pydantic_core import from_json

from sync_hermes.core.errors import Invalid, TooLarge

MAX_VALUES = 2_000_000
MAX_OBJECTS = 300_000
MAX_ITEMS = 100_000  # In one array. An import of this many choices takes about 500 MB.
# Pydantic makes an error for each unknown key, and copies the whole path of keys into each error.
MAX_KEYS = 5_000
MAX_KEY_LENGTH = 1_000

# One emoji makes each character of its text take four bytes, and validation copies the text.
_MAX_WIDE_CHARACTERS = 22_000_000
_WIDE = re.compile(rb"[\xf0-\xf4]|\\u[dD][89abAB]")
_NOT_A_START = bytes(range(0x80, 0xC0)) + b"\\"
_PART = 1 << 18


def checked_count(text: bytes | bytearray, most_values: int) -> int:
    """Counts the JSON values in the text without parsing it. Raises TooLarge past a limit."""
    values, objects = 1, 0
    in_string, escape = False, b""
    wide = _WideTexts() if len(text) > _MAX_WIDE_CHARACTERS else None
    for start in range(0, len(text), _PART):
        part = (escape + text[start : start + _PART]).replace(b"\\\\", b"").replace(b'\\"', b"")
        escape = b"\\" if part.endswith(b"\\") else b""
        pieces = part.split(b'"')
        bare = b"0".join(pieces[in_string::2]).translate(None, b" \t\r\n")
        if wide:
            wide.add(part, pieces, in_string)
        in_string ^= len(pieces) % 2 == 0
        opened = bare.count(b"{")
        objects += opened
        # Each value but the outermost follows a comma, or is the first in an array or an object.
        values += bare.count(b",") + bare.count(b"[") + opened
        values -= bare.count(b"[]") + bare.count(b"{}")
        _check(values, most_values, "JSON values")
        _check(objects, MAX_OBJECTS, "JSON objects")
    return values


class _WideTexts:
    """Counts the characters of the texts that hold an emoji, or another character past U+FFFF."""

    def __init__(self) -> None:
        self._ended = self._length = 0
        self._is_wide = False
        self._tail = b""  # An escape may begin in the part before.

    def add(self, part: bytes, pieces: list[bytes], in_string: bool) -> None:
        places = range(not in_string, len(pieces), 2)
        if not _WIDE.search(self._tail + part):  # Then only the first and the last text matter.
            places = places[:: max(len(places) - 1, 1)]
        for at in places:
            piece = pieces[at]
            self._is_wide |= bool(_WIDE.search(self._tail + piece if at == 0 else piece))
            self._length += len(piece.translate(None, _NOT_A_START)) - 4 * piece.count(b"\\u")
            total = self._ended + self._length * self._is_wide
            _check(total, _MAX_WIDE_CHARACTERS, "characters in texts with an emoji")
            if at < len(pieces) - 1:
                self._ended, self._length, self._is_wide = total, 0, False
        self._tail = pieces[-1][-3:]


def parse_counted(text: bytes | bytearray) -> Any:
    """Parses a text that has passed `checked_count`, and checks each object's and array's size."""
    try:
        # Cached values would outlive the body, and keep its freed memory fragmented.
        document = from_json(text or b"{}", allow_inf_nan=False, cache_strings="keys")
    except ValueError as error:
        raise Invalid(f"The body is not JSON: {error}.") from None
    containers = [document]
    while containers:
        inside = containers.pop()
        if isinstance(inside, dict):
            _check(len(inside), MAX_KEYS, "keys in one object")
            _check(max(map(len, inside), default=0), MAX_KEY_LENGTH, "characters in one key")
            inside = inside.values()
        elif isinstance(inside, list):
            _check(len(inside), MAX_ITEMS, "items in one array")
        else:
            continue
        containers += [one for one in inside if type(one) in (dict, list)]
    return document


def _check(amount: int, most: int, unit: str) -> None:
    if amount > most:
        raise TooLarge(f"This request may hold {most:,} {unit} at most. Send it in parts.")
