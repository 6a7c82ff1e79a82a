"""A typed client of the task ledger, over HTTP. This is the public Python API."""

from collections.abc import Iterable
from types import TracebackType
from typing import Self

from sync_hermes.api.client import Client
from sync_hermes.api.http import HttpTransport
from sync_hermes.api.ledger import tasks, waiting, work
from sync_hermes.api.ledger.models import Cause, State, Task, TaskSummary
from sync_hermes.api.ledger.origins import ExternalIssue, HermesInteraction
from sync_hermes.api.ledger.tasks import Tasks
from sync_hermes.api.ledger.waiting import Waiting
from sync_hermes.api.ledger.work import Claim, Worker
from sync_hermes.core.errors import (
    Conflict,
    Forbidden,
    Invalid,
    NotFound,
    RateLimited,
    SyncError,
    TooLarge,
    Unauthenticated,
    Unavailable,
)

__all__ = [
    "Cause",
    "Claim",
    "Conflict",
    "ExternalIssue",
    "Forbidden",
    "HermesInteraction",
    "Invalid",
    "Ledger",
    "NotFound",
    "RateLimited",
    "State",
    "SyncError",
    "Task",
    "TaskSummary",
    "Tasks",
    "TooLarge",
    "Unauthenticated",
    "Unavailable",
    "Waiting",
    "Worker",
]


class Ledger:
    """A client of the task ledger.

    Each method makes one HTTP call, without retries, and raises a `SyncError` if it is refused.
    """

    def __init__(self, url: str, key: str) -> None:
        self._transport = HttpTransport(url, key)
        self._call = Client(self._transport).call

    def create(
        self,
        team: str,
        title: str,
        *,
        description: str = "",
        priority: int | None = None,
        capabilities: Iterable[str] = (),
        assignee: str | None = None,
        depends_on: Iterable[str] = (),
        max_attempts: int | None = None,
        requires_review: bool = True,
        requires_publication: bool = False,
        idempotency_key: str | None = None,
        origin: HermesInteraction | ExternalIssue | None = None,
    ) -> Task:
        return self._call(
            tasks.CREATE_TASK,
            team=team,
            title=title,
            description=description,
            priority=priority,
            capabilities=capabilities,
            assignee=assignee,
            depends_on=depends_on,
            max_attempts=max_attempts,
            requires_review=requires_review,
            requires_publication=requires_publication,
            idempotency_key=idempotency_key,
            origin=origin,
        )

    def get(self, task_id: str) -> Task:
        return self._call(tasks.GET_TASK, id=task_id)

    def list(
        self,
        *,
        team: str | None = None,
        state: str | None = None,
        limit: int = 100,
        offset: int = 0,
    ) -> Tasks:
        return self._call(tasks.LIST_TASKS, team=team, state=state, limit=limit, offset=offset)

    def waiting(self, *, limit: int = 100, offset: int = 0) -> Waiting:
        return self._call(waiting.GET_WAITING, limit=limit, offset=offset)

    def review(
        self, task_id: str, verdict: str, note: str = "", *, attempt: int | None = None
    ) -> Task:
        return self._call(
            tasks.REVIEW_TASK, id=task_id, verdict=verdict, note=note, attempt=attempt
        )

    def publish(self, task_id: str, uri: str, summary: str, sha256: str | None = None) -> Task:
        return self._call(tasks.PUBLISH_TASK, id=task_id, uri=uri, summary=summary, sha256=sha256)

    def answer(self, task_id: str, answer: str) -> Task:
        return self._call(tasks.ANSWER_TASK, id=task_id, answer=answer)

    def assign(self, task_id: str, assignee: str | None) -> Task:
        return self._call(tasks.ASSIGN_TASK, id=task_id, assignee=assignee)

    def cancel(self, task_id: str, note: str = "") -> Task:
        return self._call(tasks.CANCEL_TASK, id=task_id, note=note)

    def reopen(self, task_id: str, note: str = "") -> Task:
        return self._call(tasks.REOPEN_TASK, id=task_id, note=note)

    def register(self, capabilities: Iterable[str]) -> Worker:
        return self._call(work.REGISTER_WORKER, capabilities=capabilities)

    def report_health(self, health: str, note: str | None = None) -> Worker:
        return self._call(work.REPORT_HEALTH, health=health, note=note)

    def claim(
        self, *, lease_seconds: int | None = None, team: str | None = None, task: str | None = None
    ) -> Claim:
        return self._call(work.CLAIM_TASK, lease_seconds=lease_seconds, team=team, task=task)

    def heartbeat(self, task_id: str, lease: str, lease_seconds: int | None = None) -> Task:
        return self._call(work.HEARTBEAT_TASK, id=task_id, lease=lease, lease_seconds=lease_seconds)

    def add_evidence(
        self, task_id: str, lease: str, kind: str, uri: str, summary: str, sha256: str | None = None
    ) -> Task:
        evidence = {"kind": kind, "uri": uri, "summary": summary, "sha256": sha256}
        return self._call(work.ADD_TASK_EVIDENCE, id=task_id, lease=lease, **evidence)

    def submit(self, task_id: str, lease: str, note: str = "") -> Task:
        return self._call(work.SUBMIT_TASK, id=task_id, lease=lease, note=note)

    def ask(self, task_id: str, lease: str, question: str) -> Task:
        return self._call(work.ASK_ON_TASK, id=task_id, lease=lease, question=question)

    def fail(self, task_id: str, lease: str, error: str, *, permanent: bool = False) -> Task:
        return self._call(work.FAIL_TASK, id=task_id, lease=lease, error=error, permanent=permanent)

    def close(self) -> None:
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self.close()
