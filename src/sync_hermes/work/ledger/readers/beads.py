"""A Beads export: an issue a line, as `bd export` writes it, or the array of `bd list --json`."""

from collections.abc import Iterator
from typing import Any

from pydantic_core import from_json

from sync_hermes.api.ledger.importing import MAX_TASKS
from sync_hermes.api.ledger.models import BLOCKS, State
from sync_hermes.core.errors import Invalid
from sync_hermes.work.ledger.readers.foreign import Export

_STATES = {
    "open": State.OPEN,
    "in_progress": State.RUNNING,
    "hooked": State.RUNNING,
    "blocked": State.BLOCKED,
    "deferred": State.BLOCKED,
    "pinned": State.BLOCKED,  # A standing note, which is not meant to be worked on.
    "closed": State.COMPLETED,
    "tombstone": State.CANCELLED,
}
_SAME = ("id", "title", "description", "status", "assignee", "created_at")


def read_beads(text: str) -> Export:
    export = Export("beads")
    for line, issue in _issues(text):
        if isinstance(issue, ValueError):
            export.refuse(line, f"is not JSON ({issue})")
        elif not isinstance(issue, dict):
            export.refuse(line, "is not an object")
        elif issue.get("_type", "issue") == "issue":  # An export may also hold memories.
            export.add(line, _fields(issue), _STATES)
        if len(export.bad_rows) > MAX_TASKS:
            break
    if not export.tasks:
        raise Invalid("It is neither a Beads export (`bd export`) nor a Hermes kanban.db.")
    return export


def _issues(text: str) -> Iterator[tuple[int, object]]:
    if text.lstrip().startswith("["):
        try:
            yield from enumerate(from_json(text), 1)
        except ValueError as error:
            raise Invalid(f"It is not whole JSON ({error}). Export it again.") from None
        return
    for line, content in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        if content := content.strip("\ufeff \t"):
            try:
                yield line, from_json(content)
            except ValueError as error:
                yield line, error


def _fields(issue: dict[str, Any]) -> dict[str, Any]:
    links = issue.get("dependencies")
    if isinstance(links, list):
        links = [_link(link) if isinstance(link, dict) else link for link in links]
    priority = issue.get("priority")
    priority = priority.upper().removeprefix("P") if isinstance(priority, str) else priority
    return {**{name: issue.get(name) for name in _SAME}, "priority": priority, "links": links}


def _link(link: dict[str, Any]) -> dict[str, Any]:
    kind = link.get("type") or link.get("dependency_type") or BLOCKS
    return {"to": link.get("depends_on_id") or link.get("id"), "kind": str(kind).lower()}
