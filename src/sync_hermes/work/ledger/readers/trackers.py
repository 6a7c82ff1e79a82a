"""Detects which tracker a file comes from by its content, and reads it."""

from pathlib import Path

from sync_hermes.core.errors import NotFound
from sync_hermes.core.files import read_text
from sync_hermes.work.ledger.readers.beads import read_beads
from sync_hermes.work.ledger.readers.foreign import Export
from sync_hermes.work.ledger.readers.kanban import read_kanban

_MAX_MEGABYTES = 200
_IN_A_FOLDER = ("issues.jsonl", ".beads/issues.jsonl", "kanban.db")


def read_tracker(path: Path) -> Export:
    candidates = [path / name for name in _IN_A_FOLDER] if path.is_dir() else [path]
    file = next((candidate for candidate in candidates if candidate.is_file()), None)
    if file is None:
        raise NotFound(f"There is no Beads export or kanban.db at {path}. Give that file's path.")
    with file.open("rb") as content:
        is_sqlite = content.read(16) == b"SQLite format 3\0"
    return read_kanban(file) if is_sqlite else read_beads(read_text(file, _MAX_MEGABYTES))
