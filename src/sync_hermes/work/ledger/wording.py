"""Sentences about a task, for an agent to relay or remember. What people wrote is in quotes."""

from sync_hermes.api.ledger.models import Cause
from sync_hermes.core.quoting import quoted
from sync_hermes.standalone.shared.secrets.redaction import redact
from sync_hermes.work.ledger.states import BLOCKED, COMPLETED, NEEDS_INPUT, NEEDS_REVIEW
from sync_hermes.work.ledger.task import Task


def memory_writeback(task: Task) -> str | None:
    """Returns a short note on a finished task, for Hermes to write into its small memory."""
    if not (task.state.is_finished and task.team):
        return None
    text = f"Sync task {_named(task)} {_ending(task)} on {task.changed_at:%Y-%m-%d}."
    if task.state is not COMPLETED:
        return redact(text + _said("Reason", task.detail))
    result = next((e.note for e in reversed(task.events) if e.action == "submitted"), "")
    evidence = task.evidence_of_this_attempt()
    where = evidence[-1].uri if evidence else ""
    result = result or task.summary or (evidence[-1].note if evidence else "")
    return redact(text + _said("Result", result) + _said("Evidence", where))


def waiting_text(task: Task, kind: str) -> str:
    named = _named(task)
    if task.state is NEEDS_INPUT:
        return f"{named} has a question for you: {quoted(task.detail, 100)}"
    if task.cause is Cause.AWAITING_PUBLICATION:
        return f"{named} is accepted, and waits for a record of where it was published."
    if kind == "review":
        return f"{named} waits for your review.{_said('Its worker says', task.detail)}"
    if task.state is BLOCKED:
        return f"{named} is stuck. {task.detail} Reopen what failed, or unblock this."
    if task.state.is_finished:
        reason = "" if task.state is COMPLETED else _said("Reason", task.detail)
        return f"{named} {_ending(task)}.{reason}"
    undone = "reviewed" if task.state is NEEDS_REVIEW else "claimed"
    return f"Nobody has {undone} {named} since {task.changed_at:%Y-%m-%d}. Is anyone able to?"


def _named(task: Task) -> str:
    return f"{task.name} {quoted(task.title, 20)}"


def _ending(task: Task) -> str:
    ending = {"completed": "was completed", "cancelled": "was cancelled"}.get(task.state, "failed")
    return f"{ending} ({task.cause.replace('_', ' ')})" if task.cause else ending


def _said(label: str, text: str | None) -> str:
    return f" {label}: {quoted(text, 40)}" if text else ""
