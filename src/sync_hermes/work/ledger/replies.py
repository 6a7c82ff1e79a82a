"""Builds the API's replies for a task.

The fields were validated on input, so the JSON is written directly, without a pydantic model.
"""

import json
from datetime import datetime
from typing import Any

from pydantic_core import to_json

from sync_hermes.api.ledger.models import BLOCKS
from sync_hermes.api.ledger.origins import MemoryBoundary
from sync_hermes.core.named import Named
from sync_hermes.work.ledger.capabilities import names_in
from sync_hermes.work.ledger.stuck import is_stuck
from sync_hermes.work.ledger.task import Task, workflow_name
from sync_hermes.work.ledger.wording import memory_writeback

_MEMORY_BOUNDARY = {name: field.default for name, field in MemoryBoundary.model_fields.items()}
_IN_SUMMARY = ("title", "state", "cause", "priority", "step", "imported_as")
_IN_FULL = (
    "description",
    "requires_review",
    "requires_publication",
    "attempt",
    "max_attempts",
    "lease_expires_at",
    "not_before",
    "links",
    "summary",
)


def summary_of(task: Task, now: datetime) -> dict[str, Any]:
    """The fields of the API's `TaskSummary`."""
    return {
        "id": task.name,
        "team": _handle(task.team),
        "stuck": is_stuck(task, now),
        "requester": _handle(task.requester),
        "assignee": _handle(task.assignee),
        "worker": _handle(task.worker),
        "workflow": task.workflow_id and workflow_name(task.workflow_id),
        "created_at": task.created_at,
        "changed_at": task.changed_at,
        **{name: getattr(task, name) for name in _IN_SUMMARY},
    }


def view_of(task: Task, now: datetime) -> bytes:
    return to_json(fields_of(task, now))


def fields_of(task: Task, now: datetime) -> dict[str, Any]:
    """Returns the fields of the API's `Task`."""
    history, evidence = [], []
    for at, action, state, by, attempt, note, kind, uri, sha256 in task.events:
        common = {"at": at, "by": _handle(by), "attempt": attempt}
        history.append({**common, "action": action, "state": state, "note": note})
        if kind:
            evidence.append({**common, "kind": kind, "uri": uri, "summary": note, "sha256": sha256})
    return {
        **summary_of(task, now),
        **{name: getattr(task, name) for name in _IN_FULL},
        "detail": task.detail,
        "capabilities": names_in(task.capabilities),
        "depends_on": [link.task for link in task.links if link.kind == BLOCKS],
        "origin": task.origin and json.loads(task.origin),
        "memory_boundary": _MEMORY_BOUNDARY,
        "memory_writeback": memory_writeback(task),
        "evidence": evidence,
        "history": history,
    }


def _handle(who: Named | None) -> str | None:
    return who.handle if who else None
