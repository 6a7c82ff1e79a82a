"""Reads a `.env` file as Hermes does, for code that cannot import python-dotenv.

A property test holds this reader to python-dotenv, which is what Hermes uses.
"""

import codecs
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_LARGEST = 5 << 20

# Every part is optional, so a statement that is malformed matches too, and ends with its line.
_STATEMENT = re.compile(
    r"""
    \s*+ (?: export [^\S\n]++ )?
    (?: (?P<name> '[^']++' | [^\s=\#'] [^\s=\#]*+ ) [^\S\n]*+
        (?P<equals> = [^\S\n]*+
            (?: (?P<quoted> " (?: \\. | [^"\\] )* " | ' (?: \\. | [^'\\] )* ' )
              | [^\n"'] [^\n]*+ )?
        )?
    )?
    (?P<rest> [^\n]*+ )
    """,
    re.VERBOSE | re.DOTALL,
)
_COMMENT = re.compile(r"\s#")
_ESCAPES = {'"': re.compile(r"""\\[\\'"abfnrtv]"""), "'": re.compile(r"\\[\\']")}
_REFERENCE = re.compile(r"\$\{([^}:]*+)(?::-([^}]*+))?\}")


class Assignment(NamedTuple):
    name: str
    written: str  # As the file shows it, without quotes or a comment.
    value: str | None  # With escapes resolved. None for a name with no `=`.
    is_valid: bool  # Hermes skips a malformed line, but whoever prints the file still sees it.


def read_env_text(path: Path) -> str:
    """Returns "" if the file cannot be read. Like Hermes, accepts UTF-16 and drops NUL bytes."""
    try:
        if not path.is_file():
            return ""
        with path.open("rb") as file:
            data = file.read(_LARGEST)
    except OSError:
        return ""
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if is_utf16 else "utf-8-sig", "replace")
    return re.sub(r"\r\n?", "\n", text.replace("\0", ""))


def assignments_in(text: str) -> Iterator[Assignment]:
    """Yields assignments in order, including those that a later one overrides."""
    for found in _STATEMENT.finditer(text):
        if not found["name"]:
            continue
        name = found["name"][1:-1] if found["name"].startswith("'") else found["name"]
        is_valid = found["rest"].lstrip()[:1] in ("", "#")
        if not found["equals"]:
            yield Assignment(name, "", None, is_valid)
        elif quoted := found["quoted"]:
            value = _ESCAPES[quoted[0]].sub(_unescaped, quoted[1:-1])
            yield Assignment(name, quoted[1:-1], value, is_valid)
        else:
            # Keep the spaces after `=`, since `#` starts a comment only after a space. `rest` is
            # empty unless a quote is never closed, and then it starts with that quote.
            bare = _COMMENT.split(found["equals"][1:] + found["rest"][1:], maxsplit=1)[0].strip()
            yield Assignment(name, bare, bare, is_valid)


def variables_in(text: str) -> dict[str, str]:
    """What Hermes puts into its environment, with each `${NAME}` filled in."""
    values: dict[str, str | None] = {}

    def filled(reference: re.Match[str]) -> str:
        name, default = reference.groups()
        return values.get(name, os.environ.get(name, default)) or ""

    for name, _, value, is_valid in assignments_in(text):
        if is_valid:
            values[name] = value and _REFERENCE.sub(filled, value)
    return {name: value for name, value in values.items() if value is not None}


def _unescaped(escape: re.Match[str]) -> str:
    return escape[0].encode().decode("unicode_escape")
