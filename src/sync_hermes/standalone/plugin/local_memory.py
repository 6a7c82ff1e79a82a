"""Reads the agent's memory of its user as it was before a given time."""

import hashlib
import json
import time
from pathlib import Path
from typing import Any, NamedTuple

from .budget import save_json

MEMORY_FILES = ("memories/USER.md", "memories/MEMORY.md")
FILE_NAME = "memory_dates.json"

_BETWEEN_ENTRIES = "\n§\n"
_FILE_CHARACTERS = 10_000  # Hermes itself limits each file to a few thousand.


class Recalled(NamedTuple):
    entries: list[str]
    in_hindsight: bool  # True if some entries may be newer than the time asked for.


class LocalMemory:
    """Dates memory entries, since Hermes does not. Stores only digests of the current entries."""

    def __init__(self, plugin_folder: Path) -> None:
        self._home = plugin_folder.parent.parent
        self._file = plugin_folder / FILE_NAME

    def before(self, moment: float) -> Recalled:
        since, dated = self.date_entries()
        older = [entry for entry, written in dated.items() if written < moment]
        if moment >= since or len(older) == len(dated):
            return Recalled(older, in_hindsight=False)
        # The time is before our first scan, which gave all of a file's entries one date. Leaving
        # them all out would compare the profile with an agent that knows nothing.
        return Recalled(list(dated), in_hindsight=True)

    def date_entries(self) -> tuple[float, dict[str, float]]:
        """Returns the time of the first scan, and a time by which each entry had been written."""
        since, known = self._saved()
        dated: dict[str, float] = {}
        for name in MEMORY_FILES:
            try:
                with (self._home / name).open(encoding="utf-8-sig", errors="replace") as file:
                    text = file.read(_FILE_CHARACTERS)
                changed = (self._home / name).stat().st_mtime
            except OSError:  # A file that Hermes cannot read is not in its memory either.
                continue
            for entry in filter(None, map(str.strip, text.split(_BETWEEN_ENTRIES))):
                dated.setdefault(entry, known.get(_digest(entry), changed))
        by_digest = {_digest(entry): written for entry, written in dated.items()}
        save_json(self._file, {"since": since, "entries": by_digest})
        return since, dated

    def _saved(self) -> tuple[float, dict[str, float]]:
        try:
            saved: dict[str, Any] = json.loads(self._file.read_bytes())
            return float(saved["since"]), {it: float(at) for it, at in saved["entries"].items()}
        except (OSError, AttributeError, KeyError, TypeError, ValueError):
            return time.time(), {}


def _digest(entry: str) -> str:
    return hashlib.sha256(entry.encode()).hexdigest()[:16]
