"""Encodes sets of capabilities as text, which both databases can compare without a join."""

import re
from collections.abc import Iterable


def as_text(names: Iterable[str]) -> str:
    return "".join(f"[{name}]" for name in sorted(names))


def names_in(text: str) -> list[str]:
    return re.findall(r"\[(.+?)\]", text)


def covered_by(column: str, text: str) -> tuple[str, list[str]]:
    """Returns SQL and its values, testing that `text` has every capability in `column`."""
    held = [as_text([name]) for name in names_in(text)]
    return "replace(" * len(held) + column + ", ?, '')" * len(held) + " = ''", held
