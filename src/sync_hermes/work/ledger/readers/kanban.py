"""A Hermes kanban board, which is a SQLite file."""

import sqlite3
from collections import defaultdict
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sync_hermes.api.ledger.models import State
from sync_hermes.core.errors import Invalid
from sync_hermes.work.ledger.readers.foreign import Export

_STATES = {
    "todo": State.OPEN,
    "ready": State.OPEN,
    "triage": State.BLOCKED,
    "scheduled": State.BLOCKED,
    "blocked": State.BLOCKED,
    "running": State.RUNNING,
    "review": State.RUNNING,
    "done": State.COMPLETED,
    "archived": State.CANCELLED,
    "archived when done": State.COMPLETED,
}
_COLUMNS = "id, title, body, assignee, status, priority, created_at, completed_at"


def read_kanban(path: Path) -> Export:
    export = Export("kanban")
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as board:
            board.row_factory = sqlite3.Row
            board.execute("BEGIN")  # One snapshot, though Hermes may be writing.
            parents = defaultdict(list)
            for parent, child in board.execute("SELECT parent_id, child_id FROM task_links"):
                parents[child].append({"to": parent})
            cards = board.execute(f"SELECT {_COLUMNS} FROM tasks ORDER BY created_at, rowid")
            for number, card in enumerate(cards, 1):
                export.add(number, {**_fields(card), "links": parents[card["id"]]}, _STATES)
    except sqlite3.Error as error:
        raise Invalid(f"It is a SQLite file, but no Hermes kanban board ({error}).") from None
    if not (export.tasks or export.bad_rows):
        raise Invalid("The board has no tasks.")
    return export


def _fields(card: sqlite3.Row) -> dict[str, Any]:
    was_done = card["status"] == "archived" and card["completed_at"]
    priority, created = card["priority"], card["created_at"]
    is_time = isinstance(created, int | float) and 0 <= created < 2**32
    return {
        **{name: card[name] for name in ("id", "title", "assignee")},
        "description": card["body"],
        "status": "archived when done" if was_done else card["status"],
        # In Hermes, 0 is normal and higher is more urgent.
        "priority": min(4, max(0, 2 - priority)) if isinstance(priority, int) else priority,
        "created_at": datetime.fromtimestamp(created, UTC) if is_time else created,
    }
