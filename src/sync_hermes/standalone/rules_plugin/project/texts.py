"""Redacts, screens and shortens a project's texts for use in a prompt."""

from pathlib import Path
from typing import NamedTuple

from ...shared import hermes, secrets

INJECTED = "it looks like an attempt to give the agent hidden orders"
_CUT = "\n[Cut short. The file has the rest.]"


class Text(NamedTuple):
    path: Path
    written: str  # The raw text, used only to compare with what Hermes has supplied.
    shown: str  # Redacted, and perhaps cut short.


def fitted(texts: list[Text], each: int, total: int) -> list[Text]:
    """Shortens the texts to fit both limits. Earlier texts have priority."""
    kept = []
    for text in texts:
        shown = clipped(text.shown, min(each, total))
        total = max(0, total - len(shown))
        kept.append(text._replace(shown=shown))
    return kept


def clipped(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    start = text[: max(0, most - len(_CUT))]
    whole_lines = start.rpartition("\n")[0]
    return ((whole_lines if len(whole_lines) > len(start) / 2 else start) + _CUT).lstrip()


def screened(path: Path, written: str, left_out: dict[Path, str], most: int = 0) -> Text | None:
    """Redacts a text, or drops it if it looks injected. `most` limits what is shown and checked."""
    shown = secrets.redacted(written)
    shown = clipped(shown, most) if most else shown
    if hermes.looks_injected(shown if most else written):
        left_out[path] = INJECTED
        return None
    return Text(path, written, shown) if written else None
