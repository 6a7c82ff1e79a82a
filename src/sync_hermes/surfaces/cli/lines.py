"""Reads a text file as lines, split as an editor splits them so that line numbers agree."""

import sys
from pathlib import Path

from sync_hermes.core.decoding import decode
from sync_hermes.core.errors import Invalid, TooLarge
from sync_hermes.core.input_files import errors_prefixed
from sync_hermes.surfaces.cli import output

MAX_BYTES = 50 << 20
MAX_LINES = 100_000

_FIX = "Save it as UTF-8 text, or name its encoding with --encoding."


def read_lines(path: Path, encoding: str | None, longest: int) -> list[str]:
    """Returns the lines of a file, or of standard input for `-`, within the size limits."""
    name = "Standard input" if path == Path("-") else str(path)
    data = _read(path)
    if len(data) > MAX_BYTES:
        raise TooLarge(f"{name} is over {MAX_BYTES >> 20} MB. Split it.")
    notes: list[str] = []
    with errors_prefixed(name):
        # `str.splitlines` also breaks at form feeds and Unicode separators, and would shift rows.
        lines = decode(data, encoding, notes).split("\n")
    for note in notes:
        output.remark(f"{name}: {note}")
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
