"""JSON and JSON Lines as numbered objects."""

import json
import re
from collections.abc import Iterator
from itertools import accumulate

from sync_hermes.choices.readers.cells import listed
from sync_hermes.choices.readers.columns import column_named
from sync_hermes.choices.readers.limits import (
    MAX_CELLS,
    MAX_JSON_CONTAINERS,
    MAX_JSON_DEPTH,
    past_limit,
)
from sync_hermes.choices.readers.models import Unreadable
from sync_hermes.core.errors import Invalid

_LINE = re.compile(r"\S.*")
_VALUE_START = re.compile(r"\S")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')
_BRACKET = re.compile(r"[][{}]")


def json_rows(text: str) -> Iterator[tuple[int, object]]:
    """Each row with its line, or in an array with its position. A broken line is `Unreadable`."""
    # Not strict, so that a tab or a line break typed into a string is read as itself.
    decoder = json.JSONDecoder(object_pairs_hook=_object, strict=False)
    if _is_json_lines(text):
        return _lines(text, decoder)
    return enumerate((row for value in _values(text, decoder) for row in _rows_in(value)), 1)


def _is_json_lines(text: str) -> bool:
    """Whether its second line starts an object, outside any array or object of the first."""
    lines = _LINE.finditer(text)
    first, second = next(lines)[0].rstrip(), next(lines, None)
    if second is None or first.startswith("["):
        return False
    bare = _STRING.sub("", first)
    if bare.count("[") > bare.count("]"):
        return False
    return second[0].startswith("{") or (first.startswith("{") and first.endswith("}"))


def _lines(text: str, decoder: json.JSONDecoder) -> Iterator[tuple[int, object]]:
    line, counted = 1, 0
    for found in _LINE.finditer(text):
        line += text.count("\n", counted, found.start())
        counted = found.start()
        source = found[0].lstrip("\ufeff").rstrip().removesuffix(",")
        _check_shape(source)
        try:
            yield line, decoder.decode(source)
        except ValueError as error:
            yield line, Unreadable(f"is not valid JSON: {_cause(error)}")


def _values(text: str, decoder: json.JSONDecoder) -> Iterator[object]:
    """The one value of a JSON file, or the several that `jq` prints."""
    _check_shape(text)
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


def _check_shape(text: str) -> None:
    """Refuse what would exhaust the parser's stack or the memory, without parsing it."""
    if len(text) <= MAX_CELLS and text.count("[") + text.count("{") <= MAX_JSON_DEPTH:
        return
    bare = _STRING.sub("", text)
    if bare.count(",") > MAX_CELLS:
        raise past_limit(MAX_CELLS, "values")
    if bare.count("[") + bare.count("{") > MAX_JSON_CONTAINERS:
        raise past_limit(MAX_JSON_CONTAINERS, "arrays and objects")
    depths = accumulate(1 if bracket[0] in "[{" else -1 for bracket in _BRACKET.finditer(bare))
    if any(depth > MAX_JSON_DEPTH for depth in depths):
        raise past_limit(MAX_JSON_DEPTH, "levels of nesting", "Give an array of flat objects.")


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    members: dict[str, object] = {}
    for key, value in pairs:
        members[key] = Unreadable("is given twice") if key in members else value
    return members


def _rows_in(value: object) -> list[object]:
    """The rows of an array, of an object that holds the array, or of a lone row."""
    if isinstance(value, list):
        return value
    if not isinstance(value, dict) or any(column_named(key) == "choice" for key in value):
        return [value]
    arrays = _arrays_in(value)
    if "choices" in arrays:
        return arrays["choices"]
    if len(arrays) > 1:
        raise Invalid(f"it holds several arrays: {listed(arrays)}. Name the right one 'choices'.")
    return next(iter(arrays.values()), [value])


def _arrays_in(holder: dict[str, object], path: str = "") -> dict[str, list[object]]:
    arrays: dict[str, list[object]] = {}
    for key, value in holder.items():
        if isinstance(value, dict):
            arrays |= _arrays_in(value, f"{path}{key}.")
        elif isinstance(value, list) and (key == "choices" or _holds_objects(value)):
            arrays[path + key] = value
    return arrays


def _holds_objects(values: list[object]) -> bool:
    return any(isinstance(value, dict) for value in values)
