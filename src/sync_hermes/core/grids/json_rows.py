"""Parses JSON and JSON Lines into numbered rows."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import accumulate

from sync_hermes.core.errors import Invalid
from sync_hermes.core.grids.cells import listed
from sync_hermes.core.grids.limits import MAX_JSON_DEPTH, Limits
from sync_hermes.core.grids.models import Unreadable
from sync_hermes.core.input_files import past_limit

_LINE = re.compile(r"\S.*")
_VALUE_START = re.compile(r"\S")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')
_BRACKET = re.compile(r"[][{}]")


def json_rows(
    text: str, limits: Limits, is_row_key: Callable[[str], bool], array_name: str
) -> Iterator[tuple[int, object]]:
    """Yields each row with its line number, or its position in an array.

    A broken line is yielded as `Unreadable`. An object with a key that passes `is_row_key` is one
    row. Any other object is searched for an array of rows. If it has several arrays, the one called
    `array_name` is used.
    """
    # Not strict, so that a tab or a line break typed into a string is read as itself.
    decoder = json.JSONDecoder(object_pairs_hook=_object, strict=False)
    if _is_json_lines(text):
        return _lines(text, decoder, limits)
    _Size(limits).add(text)
    values = _values(text, decoder)
    return enumerate((row for one in values for row in _rows_in(one, is_row_key, array_name)), 1)


def _is_json_lines(text: str) -> bool:
    """Guesses from the first two lines whether the text is JSON Lines."""
    lines = _LINE.finditer(text)
    first, second = next(lines)[0].rstrip(), next(lines, None)
    if second is None or first.startswith("["):
        return False
    bare = _STRING.sub("", first)
    if bare.count("[") > bare.count("]"):
        return False
    return second[0].startswith("{") or (first.startswith("{") and first.endswith("}"))


def _lines(text: str, decoder: json.JSONDecoder, limits: Limits) -> Iterator[tuple[int, object]]:
    line, counted = 1, 0
    size = _Size(limits)
    for found in _LINE.finditer(text):
        line += text.count("\n", counted, found.start())
        counted = found.start()
        source = found[0].lstrip("\ufeff").rstrip().removesuffix(",")
        size.add(source)
        try:
            yield line, decoder.decode(source)
        except ValueError as error:
            yield line, Unreadable(f"is not valid JSON: {_cause(error)}")


def _values(text: str, decoder: json.JSONDecoder) -> Iterator[object]:
    """The one value of a JSON file, or the several that `jq` prints."""
    end = 0
    while start := _VALUE_START.search(text, end):
        try:
            value, end = decoder.raw_decode(text, start.start())
        except ValueError as error:
            place = f" at line {error.lineno}," if isinstance(error, json.JSONDecodeError) else ""
            raise Invalid(
                f"it is not valid JSON:{place} {_cause(error)}. Correct it, or export it again."
            ) from None
        yield value


def _cause(error: ValueError) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return "a number has too many digits"
    if error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated"):
        return "it is cut off"
    return f"column {error.colno}, {error.msg[0].lower()}{error.msg[1:]}"


class _Size:
    """Refuses what would exhaust the parser's stack or the memory, without parsing it."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._values = self._containers = 0

    def add(self, text: str) -> None:
        bare = _STRING.sub("", text)
        containers = bare.count("[") + bare.count("{")
        self._values += bare.count(",")
        self._containers += containers
        if self._values > self._limits.cells:
            raise past_limit(self._limits.cells, "values")
        if self._containers > self._limits.json_containers:
            raise past_limit(self._limits.json_containers, "arrays and objects")
        depths = accumulate(1 if one[0] in "[{" else -1 for one in _BRACKET.finditer(bare))
        if containers > MAX_JSON_DEPTH and any(depth > MAX_JSON_DEPTH for depth in depths):
            raise past_limit(MAX_JSON_DEPTH, "levels of nesting", "Give an array of flat objects.")


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    members: dict[str, object] = {}
    for key, value in pairs:
        members[key] = Unreadable("is given twice") if key in members else value
    return members


def _rows_in(value: object, is_row_key: Callable[[str], bool], array_name: str) -> list[object]:
    """The rows of an array, of an object that holds the array, or of a lone row."""
    if isinstance(value, list):
        return value
    if not isinstance(value, dict) or any(map(is_row_key, value)):
        return [value]
    arrays = _arrays_in(value, array_name)
    if array_name in arrays:
        return arrays[array_name]
    if len(arrays) > 1:
        raise Invalid(
            f"it holds several arrays: {listed(arrays)}. Name the right one '{array_name}'."
        )
    return next(iter(arrays.values()), [value])


def _arrays_in(
    holder: dict[str, object], array_name: str, path: str = ""
) -> dict[str, list[object]]:
    arrays: dict[str, list[object]] = {}
    for key, value in holder.items():
        if isinstance(value, dict):
            arrays |= _arrays_in(value, array_name, f"{path}{key}.")
        elif isinstance(value, list) and (key == array_name or _holds_objects(value)):
            arrays[path + key] = value
    return arrays


def _holds_objects(values: list[object]) -> bool:
    return any(isinstance(value, dict) for value in values)
