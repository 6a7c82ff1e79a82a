"""Corrects the text of a skill that Hermes put into the prompt before the turn began.

Hermes reads a skill that is named by `--skills`, `/NAME` or a cron job before any hook runs. If
the turn's sync then restores or fetches that skill, the prompt still holds the earlier text.
"""

import re
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..shared.skills.files import MAIN
from .locks.name_clashes import markdown_in

_LOADED = re.compile(r"\[\w+: The user (?:launched|has invoked) ")  # Hermes's note before a skill.
# Hermes expands these.
_FILLED_IN = re.compile(r"\$\{HERMES_(?:SKILL_DIR|SESSION_ID)\}|!`[^`\n]+`")
_GONE = "(This text is no longer the skill's. Read the skill with skill_view.)"
_MOST_CHARACTERS = 1 << 20
_CHANGES_KEPT = 200


class Preloaded:
    def __init__(self) -> None:
        self._texts: dict[Path, str] = {}
        self._changes: list[tuple[Path, str, str]] = []  # Path, old text, new text. Oldest first.
        self._changing = threading.Lock()

    @property
    def has_changes(self) -> bool:
        return bool(self._changes)

    def remember(self, folders: Iterable[Path]) -> None:
        """Records each skill's text as Hermes would read it now."""
        paths = (path for folder in folders for path in markdown_in(folder) if path.name == MAIN)
        self._texts = {path: text for path in paths if (text := _text_of(path))}

    def note_changes(self) -> None:
        with self._changing:
            before = self._texts
            now = {path: _text_of(path) for path in before}
            changed = [path for path, text in before.items() if now[path] != text]
            changes = [(path, before[path], now[path] or _GONE) for path in changed]
            self._changes = [*self._changes[-_CHANGES_KEPT:], *changes]
            self._texts = {path: text for path, text in now.items() if text}

    def corrected(self, text: str) -> str:
        if not (note := _LOADED.search(text)):
            return text
        start, rest = text[: note.end()], text[note.end() :]
        for path, old, new in self._changes:
            if not (found := _pattern_of(old).search(rest)):
                continue
            # If the new text extends the old, the old also matches a prompt that is up to date.
            if not (len(new) > len(old) and _pattern_of(new).search(rest)):
                filled = new.replace("${HERMES_SKILL_DIR}", str(path.parent))
                rest = rest.replace(found[0], f"\n\n{filled}")
        return start + rest


def _pattern_of(text: str) -> re.Pattern[str]:
    """Matches the text after a blank line. Expanded parts match atomically, to bound the search."""
    first, *others = map(re.escape, _FILLED_IN.split(text))
    return re.compile(f"\n\n{first}" + "".join(f"(?>.*?{part})" for part in others), re.DOTALL)


def _text_of(path: Path) -> str:
    with suppress(OSError):
        if path.is_file():  # Reading a pipe would wait for ever.
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                return file.read(_MOST_CHARACTERS).strip()
    return ""
