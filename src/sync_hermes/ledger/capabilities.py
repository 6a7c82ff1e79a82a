"""Sets of capabilities as text, which both databases can compare without another table."""

import re
from collections.abc import Iterable


def as_text(names: Iterable[str]) -> str:
    return "".join(f"[{name}]" for name in sorted(names))


def names_in(text: str) -> list[str]:
    return re.findall(r"\[(.+?)\]", text)


def covered_by(column: str, text: str) -> tuple[str, list[str]]:
    """SQL, with its values: nothing is left of `column` once those in `text` are taken out."""
    held = [as_text([name]) for name in names_in(text)]
    return "replace(" * len(held) + column + ", ?, '')" * len(held) + " = ''", held
