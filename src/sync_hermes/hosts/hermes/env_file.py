"""The variables in a home's `.env`."""

import re
from pathlib import Path

from sync_hermes.core.files import read_text

_ASSIGNMENT = re.compile(
    r"""\s* (?:export\s+)? (?P<name>\w+) \s*=\s*
    (?: "(?P<double>[^"]*)" | '(?P<single>[^']*)' | (?P<bare>.*?) ) (?:\s+\#.*|\s*)""",
    re.VERBOSE | re.ASCII,
)


def read_variables(path: Path) -> dict[str, str]:
    """Of a `.env` file, with one variable on each line."""
    found = filter(None, map(_ASSIGNMENT.fullmatch, read_text(path).splitlines()))
    return {one["name"]: one["double"] or one["single"] or one["bare"] or "" for one in found}


def with_variable(env: str, name: str, value: str | None) -> str:
    """The text of a `.env` file with that variable set, or for None without it."""
    kept = [
        line
        for line in env.splitlines()
        if not ((found := _ASSIGNMENT.fullmatch(line)) and found["name"] == name)
    ]
    return "".join(f"{line}\n" for line in kept) + (f"{name}={value}\n" if value else "")
