"""Background jobs, stored as tasks without a team. Each has a name and an id, and no user text."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import Connection, delete, select, update

from sync_hermes.access.call import Call
from sync_hermes.api.ledger.models import EvidenceKind, NewEvidence, State
from sync_hermes.core.sql import driver_time, marks, run_on_driver, upsert
from sync_hermes.work.ledger import attempts, store
from sync_hermes.work.ledger.leases import end_lapsed, lock_next
from sync_hermes.work.ledger.tables import schedules
from sync_hermes.work.ledger.task import Act, Task

_ATTEMPTS_IN_AN_OUTAGE = 20  # With the pauses between them, about two hours.


def set_schedule(
    db: Connection, tenant_id: int, job: str, subject_id: int, every_seconds: int, now: datetime
) -> None:
    """Schedules a recurring job, first due at `now`. An interval of 0 removes the schedule."""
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
    """Queues the due jobs. Of several replicas, only the one that advances `due_at` queues each."""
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
    """Whether the job is queued. If so it is locked, and starts only after this transaction."""
    before = latest(db, job, subject_id)
    return bool(before and before.state is State.OPEN is store.lock(db, [before.id])[0].state)


def end_queued(call: Call, job: str, subject_id: int, *, succeeded: bool) -> None:
    """Ends the queued task of a job whose work this call has done directly."""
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


def retry_through_outage(task: Task, act: Act, code: str) -> None:
    """Fails an attempt and allows more, since the usual three are used up in five seconds."""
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
    due: datetime | None = None,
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
    task.not_before = due
    store.insert(db, task)


def claim_next(
    db: Connection, now: datetime, lease_seconds: int, names: Sequence[str]
) -> Task | None:
    """Claims the next job of any tenant. With nothing to do it only reads, so polling is cheap."""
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
