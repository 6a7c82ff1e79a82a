"""One attempt at a task, from its claim to its end. No I/O."""

import secrets
from datetime import datetime, timedelta

from sync_hermes.api.ledger.models import Cause, EvidenceKind, NewEvidence
from sync_hermes.core.errors import Conflict
from sync_hermes.work.ledger.states import (
    CLAIMED,
    COMPLETED,
    FAILED,
    NEEDS_INPUT,
    NEEDS_REVIEW,
    OPEN,
    RUNNING,
)
from sync_hermes.work.ledger.task import Act, Task

_FIRST_BACKOFF_SECONDS = 5
_LONGEST_BACKOFF_SECONDS = 600


def claim(task: Task, act: Act, seconds: int) -> str:
    task.attempt += 1
    task.move(CLAIMED, "claimed", act)
    task.worker, task.lease = act.by, f"lease_{secrets.token_hex(16)}"
    _extend(task, act, seconds)
    return task.lease


def has_lapsed(task: Task, now: datetime) -> bool:
    return task.lease_expires_at is not None and task.lease_expires_at <= now


def check_lease(task: Task, act: Act, lease: str) -> None:
    if task.lease == lease and task.worker == act.by and not has_lapsed(task, act.at):
        return
    raise Conflict(
        f"That is not a live lease of yours on {task.name}: it lapsed, ended or was replaced. "
        "Nothing was changed. Stop this attempt, and claim again."
    )


def heartbeat(task: Task, act: Act, seconds: int | None) -> None:
    _start(task, act)
    _extend(task, act, seconds or task.lease_seconds or 0)


def add_evidence(task: Task, act: Act, evidence: NewEvidence) -> None:
    _start(task, act)
    task.note("evidence", act, evidence.summary, evidence)


def submit(task: Task, act: Act, note: str) -> None:
    if not task.evidence_of_this_attempt():
        raise Conflict(f"{task.name} has no evidence from this attempt. File some, then submit.")
    if task.requires_review:
        task.move(NEEDS_REVIEW, "submitted", act, note)
    else:
        accept(task, "submitted", act, note)


def accept(task: Task, action: str, act: Act, note: str) -> None:
    """Completes the task, unless it still lacks the publication that it requires."""
    kinds = {event.kind for event in task.evidence_of_this_attempt()}
    if task.requires_publication and EvidenceKind.PUBLICATION not in kinds:
        task.move(NEEDS_REVIEW, action, act, note, Cause.AWAITING_PUBLICATION)
    else:
        task.move(COMPLETED, action, act, note)


def ask(task: Task, act: Act, question: str) -> None:
    task.move(NEEDS_INPUT, "asked", act, question)


def fail(task: Task, act: Act, error: str, permanent: bool, cause: str | None = None) -> None:
    if permanent or cause:
        task.move(FAILED, "failed", act, error, Cause(cause or Cause.PERMANENT_ERROR))
    else:
        _retry_or_fail(task, "failed", act, error, Cause.ERROR)


def lapse(task: Task) -> None:
    """Ends an expired attempt, dated when the lease ran out and not when that was noticed."""
    assert task.lease_expires_at
    act = Act(None, task.lease_expires_at)
    _retry_or_fail(task, "lapsed", act, "The lease lapsed.", Cause.LEASE_LAPSED)


def _retry_or_fail(task: Task, action: str, act: Act, note: str, cause: Cause) -> None:
    task.failures += 1
    if task.failures >= task.max_attempts:
        task.move(FAILED, action, act, f"{note} (No attempts are left.)", cause)
        return
    task.move(OPEN, action, act, note, cause)
    if task.failures > 1:
        seconds = min(_FIRST_BACKOFF_SECONDS * 2 ** (task.failures - 2), _LONGEST_BACKOFF_SECONDS)
        task.not_before = act.at + timedelta(seconds=seconds)


def _start(task: Task, act: Act) -> None:
    if task.state is CLAIMED:
        task.move(RUNNING, "started", act)


def _extend(task: Task, act: Act, seconds: int) -> None:
    task.lease_seconds, task.lease_expires_at = seconds, act.at + timedelta(seconds=seconds)
