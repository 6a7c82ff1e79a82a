"""The entries of MEMORY.md and USER.md."""

from pathlib import Path

from ..shared import hermes

LONGEST = 200_000  # Characters read from one file. Hermes itself limits it to a few thousand.

_BETWEEN_ENTRIES = "\n§\n"


def entries_in(path: Path) -> list[str]:
    parts = hermes.text_of(path, LONGEST).split(_BETWEEN_ENTRIES)
    return [entry.strip() for entry in parts if entry.strip()]
