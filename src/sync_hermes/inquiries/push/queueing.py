"""Notices that an inquiry has changed, and puts a delivery on the ledger for each webhook."""

from datetime import datetime

from sqlalchemy import Connection, select, text, update

from sync_hermes.api.ledger.models import State
from sync_hermes.api.push import DELIVER_PUSH
from sync_hermes.inquiries.tables import IS_WATCHED, inquiries, pushes
from sync_hermes.ledger import jobs
from sync_hermes.ledger.tables import tasks

ATTEMPTS = 8  # With the ledger's backoff, over about five minutes.

_AHEAD, _BEHIND = 1, 3


def queue_changes(db: Connection, now: datetime) -> None:
    """A delivery sends the inquiry as it then stands, so one that still waits serves for all."""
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
        # Of replicas that see the same change, the one that marks it adds the task.
        unmarked = update(pushes).filter_by(number=number, noticed_at=noticed_at)
        mark = None if State(state).is_finished else changed_at
        is_ours = db.execute(unmarked.values(noticed_at=mark)).rowcount
        if is_ours and not jobs.is_waiting(db, DELIVER_PUSH.name, number):
            # So that one person's silent webhooks hold up their own, and nobody else's.
            priority = _BEHIND if _has_one_under_way(db, owner_id) else _AHEAD
            jobs.enqueue(db, tenant_id, DELIVER_PUSH.name, number, now, ATTEMPTS, priority)


def _has_one_under_way(db: Connection, person_id: int) -> bool:
    theirs = select(pushes.c.number).join(inquiries).where(inquiries.c.person_id == person_id)
    under_way = select(tasks.c.id).where(
        tasks.c.job == DELIVER_PUSH.name,
        tasks.c.subject_id.in_(theirs),
        tasks.c.state.in_([state for state in State if not state.is_finished]),
    )
    return db.scalar(under_way.limit(1)) is not None
