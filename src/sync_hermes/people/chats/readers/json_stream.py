"""Parses a large JSON file one item at a time, so that memory does not grow with the file."""

import json
import re
from collections.abc import Iterator
from typing import IO

from sync_hermes.core.errors import Invalid
from sync_hermes.core.input_files import past_limit

MOST_CHARACTERS = 32_000_000  # In one item. A chat of many months has about half as many.
MOST_VALUES = 3_000_000

_CHUNK = 1 << 20
_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_LONGEST_TOKEN = 32  # An error this close to the end of the text may only mean that more follows.
_FIX = "Delete that chat in the app, and export again."
_DECODER = json.JSONDecoder(strict=False)


def items_in(file: IO[str]) -> Iterator[object]:
    """Yields the items of a top-level array, or else each top-level value."""
    text = file.read(_CHUNK).lstrip()
    is_array = text.startswith("[")
    at, count = int(is_array), 0
    while True:
        start = _BETWEEN_ITEMS.match(text, at).end()  # type: ignore[union-attr]
        if is_array and text.startswith("]", start):
            file.read(_CHUNK)  # A zip verifies its checksum only at the end.
            return
        try:
            item, at = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            if len(text) - error.pos > _LONGEST_TOKEN and "Unterminated" not in error.msg:
                raise Invalid(f"it is not valid JSON after {count:,} items.") from None
            rest = text[at:]
            if not (more := _more_for(rest, file)):
                if is_array or start < len(text):
                    raise Invalid(f"it is cut off after {count:,} items, or is not JSON.") from None
                return
            text, at = rest + more, 0
        except (RecursionError, ValueError):
            raise Invalid(
                f"item {count + 1:,} has too deep a nesting, or too long a number."
            ) from None
        else:
            count += 1
            yield item


def _more_for(unfinished: str, file: IO[str]) -> str:
    """Reads as much again as there is, so that a large item is parsed only a few times over."""
    if len(unfinished) >= MOST_CHARACTERS:
        raise past_limit(MOST_CHARACTERS, "characters in one chat", _FIX)
    more = file.read(min(max(len(unfinished), _CHUNK), MOST_CHARACTERS - len(unfinished)))
    if len(unfinished) > _CHUNK:
        marks = sum(part.count(mark) for part in (unfinished, more) for mark in ",[{")
        if marks > MOST_VALUES:
            raise past_limit(MOST_VALUES, "JSON values in one chat", _FIX)
    return more
