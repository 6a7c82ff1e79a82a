"""Tells the ledger how a run ended."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from sync_hermes.api.client import Client
from sync_hermes.api.fleet.messages import ACKNOWLEDGE_MESSAGES
from sync_hermes.api.fleet.work import FILE_OUTPUT
from sync_hermes.api.ledger.models import Task, Verdict
from sync_hermes.api.ledger.tasks import REVIEW_TASK
from sync_hermes.api.ledger.work import ASK_ON_TASK, FAIL_TASK, SUBMIT_TASK
from sync_hermes.core.errors import SyncError
from sync_hermes.hosts.fleet_executor.attempt import Attempt, StopReason
from sync_hermes.hosts.fleet_executor.harnesses import RunResult
from sync_hermes.hosts.fleet_executor.retries import with_retries


def file_work(
    client: Client, task: Task, lease: str, attempt: Attempt, ended: RunResult, messages: list[int]
) -> str:
    """Reports the run's result, and returns the task's new state."""
    call, stop = partial(_retry_while_leased, attempt), attempt.stopped
    held, is_done = {"id": task.id, "lease": lease}, ended.word == "COMPLETED" and not stop
    if is_done or ended.output:
        kind = attempt.harness.evidence if is_done else "log"
        filed = {"text": ended.output, "kind": kind, "summary": ended.summary}
        call(lambda: client.call(FILE_OUTPUT, **held, **filed))
    if stop:
        cause = None if stop.why is StopReason.SHUTDOWN else stop.why.value
        return call(lambda: client.call(FAIL_TASK, **held, error=stop.detail, cause=cause)).state
    if ended.word == "NEEDS_INPUT":
        return call(lambda: client.call(ASK_ON_TASK, **held, question=ended.summary)).state
    if not is_done:
        return call(lambda: client.call(FAIL_TASK, **held, error=ended.summary)).state
    state = call(lambda: client.call(SUBMIT_TASK, **held, note=ended.summary)).state
    if messages:  # Acknowledge only after success, so that a retry would get them too.
        with suppress(SyncError):  # The work is already submitted.
            client.call(ACKNOWLEDGE_MESSAGES, team=task.team, ids=messages)
    return state


def file_review(client: Client, task: Task, attempt: Attempt, ended: RunResult) -> str:
    """Reports a review. With no verdict, the task is left for another try or a person."""
    if attempt.stopped or ended.word.lower() not in list(Verdict):
        return f"not reviewed. {attempt.stopped.detail if attempt.stopped else ended.summary}"
    judged = {"verdict": ended.word.lower(), "note": ended.summary, "attempt": task.attempt}
    return _retry_while_leased(
        attempt, lambda: client.call(REVIEW_TASK, id=task.id, **judged)
    ).state


def _retry_while_leased(attempt: Attempt, call: Callable[[], Task]) -> Task:
    """Retries until the lease is lost, so that finished work survives an outage."""
    return with_retries(call, lambda: attempt.is_lost)
