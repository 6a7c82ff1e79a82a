"""Validators for JSON values, since the worker cannot import Pydantic."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from sync_hermes.core.errors import Invalid
from sync_hermes.core.text import listed, shorten

Shape = Callable[[Any, str], None]  # Takes a value and its name, and raises `Invalid`.


def text(most: int = 2_000, pattern: str | None = None, like: str = "") -> Shape:
    def check(value: Any, name: str) -> None:
        if not (isinstance(value, str) and value.strip() and len(value) <= most):
            raise Invalid(f"{name} should be a text of 1 to {most:,} characters.")
        if re.search("[\x00\ud800-\udfff]", value):
            raise Invalid(f"{name} holds a character that is not text.")
        if pattern and not re.fullmatch(pattern, value, re.ASCII):
            raise Invalid(f"{name} should be {like}.")

    return check


def number(least: int, most: int) -> Shape:
    def check(value: Any, name: str) -> None:
        if type(value) is not int or not least <= value <= most:
            raise Invalid(f"{name} should be a whole number from {least:,} to {most:,}.")

    return check


def only_true(value: Any, name: str) -> None:
    if value is not True:
        raise Invalid(f"{name} should be true, or left out.")


def one_of(*allowed: str) -> Shape:
    def check(value: Any, name: str) -> None:
        if value not in allowed:
            raise Invalid(f"{name} should be one of {listed(allowed)}.")

    return check


def list_of(item: Shape, least: int = 0, most: int = 100) -> Shape:
    def check(value: Any, name: str) -> None:
        if not (isinstance(value, list) and least <= len(value) <= most):
            raise Invalid(f"{name} should be a list of {least} to {most:,} items.")
        for index, one in enumerate(value):
            item(one, f"{name}[{index}]")

    return check


def fields(required: Mapping[str, Shape], optional: Mapping[str, Shape] | None = None) -> Shape:
    """Validates an object. Unknown fields are refused, since nothing would enforce them."""
    known = {**required, **(optional or {})}

    def check(value: Any, name: str) -> None:
        if not isinstance(value, dict):
            raise Invalid(f"{name} should be an object with {listed(required or known)}.")
        if unknown := [shorten(key, 40) for key in value if key not in known]:
            raise Invalid(f"{name} takes no `{unknown[0]}`. Its fields are {listed(known)}.")
        if missing := [key for key in required if value.get(key) is None]:
            raise Invalid(f"{name} lacks {listed(missing)}.")
        for key, one in value.items():
            if one is not None:
                known[key](one, f"{name}.{key}")

    return check


def read_json(written: str, name: str) -> Any:
    """Parses JSON. Refuses a duplicate key, since a person might read the value that we ignore."""

    def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            raise Invalid(f"{name} gives a field twice.")
        return found

    try:
        return json.loads(written, object_pairs_hook=once_each)
    except (RecursionError, ValueError) as error:
        raise Invalid(f"{name} is not valid JSON: {shorten(str(error), 100)}.") from None


NAME = text(100, r"\w[\w.-]*", "letters, digits, dots and dashes")
SHA256 = text(64, "[0-9a-f]{64}", "a SHA-256 in lower-case hex")
