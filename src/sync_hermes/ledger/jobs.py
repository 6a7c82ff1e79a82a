"""The service's own work, as tasks of no team. They carry a job's name and an id, and no text."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import Connection, delete, select, update

from sync_hermes.access.call import Call
from sync_hermes.api.ledger.models import EvidenceKind, NewEvidence, State
from sync_hermes.core.sql import driver_time, marks, run_on_driver, upsert
from sync_hermes.ledger import attempts, store
from sync_hermes.ledger.leases import end_lapsed, lock_next
from sync_hermes.ledger.tables import schedules
from sync_hermes.ledger.task import Act, Task

_ATTEMPTS_IN_AN_OUTAGE = 20  # With the pauses between them, about two hours.


def set_schedule(
    db: Connection, tenant_id: int, job: str, subject_id: int, every_seconds: int, now: datetime
) -> None:
    """The first run is due at once. With 0 seconds, there are no more runs."""
    which = {"job": job, "subject_id": subject_id}
    if every_seconds:
        timing = {"tenant_id": tenant_id, "every_seconds": every_seconds, "due_at": now}
        upsert(db, schedules, list(which), [which | timing])
    else:
        db.execute(delete(schedules).filter_by(**which))


def interval_of(db: Connection, job: str, subject_id: int) -> int:
    every = select(schedules.c.every_seconds).filter_by(job=job, subject_id=subject_id)
    return int(db.scalar(every) or 0)


def latest(db: Connection, job: str, subject_id: int) -> Task | None:
    newest = "t.job = ? AND t.subject_id = ? ORDER BY t.id DESC LIMIT 1"
    return next(iter(store.with_history(db, store.find(db, newest, [job, subject_id]))), None)


def enqueue_due(db: Connection, now: datetime) -> None:
    """Of replicas that see the same schedule, the one that moves its time on adds the task."""
    due = select(schedules).where(schedules.c.due_at <= now).order_by("job", "subject_id")
    for job, subject_id, tenant_id, every_seconds, due_at in db.execute(due).all():
        unmoved = update(schedules).filter_by(job=job, subject_id=subject_id, due_at=due_at)
        if not db.execute(unmoved.values(due_at=now + timedelta(seconds=every_seconds))).rowcount:
            continue
        before = latest(db, job, subject_id)
        if before is None or before.state.is_finished:
            enqueue(db, tenant_id, job, subject_id, now)


def enqueue_once(call: Call, job: str, subject_id: int) -> None:
    if not is_waiting(call.db, job, subject_id):
        enqueue(call.db, call.caller.tenant_id, job, subject_id, call.at)


def is_waiting(db: Connection, job: str, subject_id: int) -> bool:
    """One that waits is locked, and so starts only after this transaction."""
    before = latest(db, job, subject_id)
    return bool(before and before.state is State.OPEN is store.lock(db, [before.id])[0].state)


def settle(call: Call, job: str, subject_id: int, *, succeeded: bool) -> None:
    """Ends the waiting task of a job that this call has seen to its end."""
    waiting = latest(call.db, job, subject_id)
    if waiting is None or (task := store.lock(call.db, [waiting.id])[0]).state is not State.OPEN:
        return
    act = Act(None, call.at)
    attempts.claim(task, act, 1)
    if succeeded:
        complete(task, act, "Done by a direct call.")
    else:
        attempts.fail(task, act, "failed", permanent=True)
    store.save(call.db, task)


def complete(task: Task, act: Act, summary: str) -> None:
    evidence = NewEvidence(kind=EvidenceKind.LOG, uri=f"job:{task.job}", summary=summary)
    attempts.add_evidence(task, act, evidence)
    attempts.submit(task, act, summary)


def wait_out(task: Task, act: Act, code: str) -> None:
    """The usual three attempts are over in five seconds, which few outages are."""
    task.max_attempts = max(task.max_attempts, _ATTEMPTS_IN_AN_OUTAGE)
    attempts.fail(task, act, code, permanent=False)


def enqueue(
    db: Connection,
    tenant_id: int,
    job: str,
    subject_id: int,
    now: datetime,
    max_attempts: int = 3,
    priority: int = 2,
) -> None:
    task = Task(
        tenant_id=tenant_id,
        team=None,
        title=f"{job} {subject_id}",
        job=job,
        subject_id=subject_id,
        max_attempts=max_attempts,
        priority=priority,
        requires_review=False,
        created_at=now,
        changed_at=now,
    )
    task.put(State.OPEN, "created", Act(None, now), "", None)
    store.insert(db, task)


def claim_next(
    db: Connection, now: datetime, lease_seconds: int, names: Sequence[str]
) -> Task | None:
    """From any tenant. With nothing to do it only reads, so that polling costs no write."""
    in_need = (
        "SELECT DISTINCT tenant_id FROM tasks WHERE team_id IS NULL"
        " AND state IN ('open', 'claimed', 'running')"
        " AND (state = 'open' AND (not_before IS NULL OR not_before <= ?) OR lease_expires_at <= ?)"
    )
    for (tenant_id,) in run_on_driver(db, in_need, [driver_time(db, now)] * 2):
        end_lapsed(db, tenant_id, now)
        if task := lock_next(db, tenant_id, now, f"t.job IN {marks(1, len(names))}", names):
            attempts.claim(task, Act(None, now), lease_seconds)
            store.save(db, task)
            return task
    return None
