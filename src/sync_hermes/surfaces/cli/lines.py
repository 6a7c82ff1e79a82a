"""A text file as its lines, numbered as an editor numbers them."""

import json
import re
import sys
from pathlib import Path

from sync_hermes.core.errors import Invalid, TooLarge
from sync_hermes.core.text import shorten

MAX_BYTES = 50 << 20
MAX_LINES = 100_000

# `str.splitlines` also breaks at form feeds and Unicode separators, which would shift the rows.
_LINE_END = re.compile(r"\r\n|\r|\n")
_FIX = "Save it as UTF-8 text, or name its encoding with --encoding."


def read_lines(path: Path, encoding: str | None, longest: int) -> list[str]:
    """`-` is standard input."""
    name = "Standard input" if path == Path("-") else str(path)
    data = _read(path)
    if len(data) > MAX_BYTES:
        raise TooLarge(f"{name} is over {MAX_BYTES >> 20} MB. Split it.")
    lines = _LINE_END.split(_decode(data, encoding, name).removeprefix("\ufeff"))
    if not lines[-1]:
        lines.pop()
    if len(lines) > MAX_LINES:
        raise TooLarge(f"{name} has over {MAX_LINES:,} lines. Split it.")
    for number, line in enumerate(lines, 1):
        if "\x00" in line:
            raise Invalid(f"{name}: line {number} holds a NUL character. {_FIX}")
        if len(line) > longest:
            raise TooLarge(f"{name}: line {number} has over {longest:,} characters. Shorten it.")
    return lines


def _read(path: Path) -> bytes:
    if path == Path("-"):
        return sys.stdin.buffer.read(MAX_BYTES + 1)
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise Invalid(
            f"{path} cannot be read ({error.strerror}). Name a text file, or - for standard input."
        ) from None


def _decode(data: bytes, encoding: str | None, name: str) -> str:
    encoding = encoding or json.detect_encoding(data)  # UTF-8, 16 or 32, with a mark or without.
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = len(_LINE_END.split(data[: error.start].decode(encoding, "replace")))
        raise Invalid(f"{name}: line {line} is not valid {encoding}. {_FIX}") from None
    except (LookupError, ValueError):
        raise Invalid(
            f"--encoding '{shorten(encoding)}' is not known. Give one such as utf-8 or cp1252."
        ) from None
