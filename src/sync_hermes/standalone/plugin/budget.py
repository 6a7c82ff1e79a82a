"""The plugin's daily budget for the user's model, and the state of its background work."""

import json
import os
import time
from pathlib import Path
from typing import Any

FILE_NAME = "reading.json"
CALLS_A_DAY = 12
CHARACTERS_A_DAY = 100_000  # Prompt characters: about 25,000 tokens of English.


class Budget:
    """Stored in a file, since several processes may share a home. It holds no user text."""

    def __init__(self, plugin_folder: Path) -> None:
        self._file = plugin_folder / FILE_NAME

    def today(self) -> dict[str, Any]:
        """`calls` and `characters` so far, and the `problems` of the readings that failed."""
        day = time.strftime("%Y-%m-%d")
        try:
            saved = dict(json.loads(self._file.read_bytes()))
        except (OSError, TypeError, ValueError):
            saved = {}
        fresh = {"day": day, "calls": 0, "characters": 0, "paused": []}
        return {"problems": {}, **fresh, **saved, **({} if saved.get("day") == day else fresh)}

    def characters_left(self) -> int:
        spent = self.today()
        return int(CHARACTERS_A_DAY - spent["characters"]) if spent["calls"] < CALLS_A_DAY else 0

    def has_room(self, calls: int, characters: int) -> bool:
        is_within = self.today()["calls"] + calls <= CALLS_A_DAY
        return bool(is_within and characters <= self.characters_left())

    def charge(self, characters: int) -> bool:
        """Records a call, or returns False if over budget. Call it first, so failures count too."""
        if not self.has_room(1, characters):
            return False
        spent = self.today()
        self.note(calls=spent["calls"] + 1, characters=spent["characters"] + characters)
        return True

    def note(self, **changes: object) -> None:
        """Saves changes. Raises OSError on failure, so that spending never goes uncounted."""
        save_json(self._file, self.today() | changes)


def save_json(file: Path, value: object) -> None:
    """Writes atomically, since another process may be reading the file."""
    beside = file.with_suffix(f".{os.getpid()}.tmp")
    beside.write_text(json.dumps(value))
    beside.replace(file)
