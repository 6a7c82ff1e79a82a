"""Queues a delivery job for each webhook whose A2A task has changed."""

from datetime import datetime

from sqlalchemy import Connection, select, text, update

from sync_hermes.api.ledger.models import State
from sync_hermes.api.push import DELIVER_PUSH
from sync_hermes.teams.a2a_tasks.tables import IS_WATCHED, inquiries, pushes
from sync_hermes.work.ledger import jobs
from sync_hermes.work.ledger.tables import tasks

ATTEMPTS = 8  # With the ledger's backoff, over about five minutes.

_HIGH_PRIORITY, _LOW_PRIORITY = 1, 3


def queue_changes(db: Connection, now: datetime) -> None:
    """A delivery sends the task's latest state, so one queued job covers any number of changes."""
    changed = (
        select(
            *pushes.c["number", "noticed_at"],
            *tasks.c["changed_at", "state", "tenant_id", "requester_id"],
        )
        .select_from(pushes.join(inquiries).join(tasks))
        .where(text(IS_WATCHED), pushes.c.noticed_at != tasks.c.changed_at)
        .order_by(pushes.c.number)
    )
    for number, noticed_at, changed_at, state, tenant_id, owner_id in db.execute(changed).all():
        # If several replicas see a change, only the one whose update succeeds queues the job.
        unmarked = update(pushes).filter_by(number=number, noticed_at=noticed_at)
        mark = None if State(state).is_finished else changed_at
        is_ours = db.execute(unmarked.values(noticed_at=mark)).rowcount
        if is_ours and not jobs.is_waiting(db, DELIVER_PUSH.name, number):
            # So that a person's unresponsive webhooks delay only that person's deliveries.
            priority = _LOW_PRIORITY if _has_one_under_way(db, owner_id) else _HIGH_PRIORITY
            jobs.enqueue(db, tenant_id, DELIVER_PUSH.name, number, now, ATTEMPTS, priority)


def _has_one_under_way(db: Connection, person_id: int) -> bool:
    theirs = select(pushes.c.number).join(inquiries).where(inquiries.c.person_id == person_id)
    under_way = select(tasks.c.id).where(
        tasks.c.job == DELIVER_PUSH.name,
        tasks.c.subject_id.in_(theirs),
        tasks.c.state.in_([state for state in State if not state.is_finished]),
    )
    return db.scalar(under_way.limit(1)) is not None
