"""Formats a task's text as JSON Lines, so that a person's words cannot fake its structure."""

import json
from collections.abc import Iterable, Mapping


def line_of(fields: Mapping[str, object]) -> str:
    return json.dumps({name: value for name, value in fields.items() if value}, ensure_ascii=False)


def as_many_as_fit(lines: Iterable[str], room: int) -> list[str]:
    """Returns the first lines that fit in `room` characters, and always at least one."""
    kept: list[str] = []
    for line in lines:
        room -= len(line) + 1
        if room < 0 and kept:
            break
        kept.append(line)
    return kept
