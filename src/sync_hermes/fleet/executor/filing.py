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
from sync_hermes.fleet.executor.attempt import Attempt, Why
from sync_hermes.fleet.executor.harnesses import Ended
from sync_hermes.fleet.executor.patience import patiently


def file_work(
    client: Client, task: Task, lease: str, attempt: Attempt, ended: Ended, messages: list[int]
) -> str:
    """Gives the state in which that left the task."""
    call, stop = partial(_patiently, attempt), attempt.stopped
    held, is_done = {"id": task.id, "lease": lease}, ended.word == "COMPLETED" and not stop
    if is_done or ended.output:
        kind = attempt.harness.evidence if is_done else "log"
        filed = {"text": ended.output, "kind": kind, "summary": ended.summary}
        call(lambda: client.call(FILE_OUTPUT, **held, **filed))
    if stop:
        cause = None if stop.why is Why.SHUTDOWN else stop.why.value
        return call(lambda: client.call(FAIL_TASK, **held, error=stop.detail, cause=cause)).state
    if ended.word == "NEEDS_INPUT":
        return call(lambda: client.call(ASK_ON_TASK, **held, question=ended.summary)).state
    if not is_done:
        return call(lambda: client.call(FAIL_TASK, **held, error=ended.summary)).state
    state = call(lambda: client.call(SUBMIT_TASK, **held, note=ended.summary)).state
    if messages:  # Only now, so that another attempt would get them too.
        with suppress(SyncError):  # The work is filed all the same.
            client.call(ACKNOWLEDGE_MESSAGES, team=task.team, ids=messages)
    return state


def file_review(client: Client, task: Task, attempt: Attempt, ended: Ended) -> str:
    """With no verdict the task stays as it is, for another try or a person."""
    if attempt.stopped or ended.word.lower() not in list(Verdict):
        return f"not reviewed. {attempt.stopped.detail if attempt.stopped else ended.summary}"
    judged = {"verdict": ended.word.lower(), "note": ended.summary, "attempt": task.attempt}
    return _patiently(attempt, lambda: client.call(REVIEW_TASK, id=task.id, **judged)).state


def _patiently(attempt: Attempt, call: Callable[[], Task]) -> Task:
    """Work that is done is worth waiting for the service, for as long as the lease lasts."""
    return patiently(call, lambda: attempt.is_lost)
