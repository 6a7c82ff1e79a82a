"""Background upkeep of A2A tasks. Several replicas may run it at once."""

from datetime import datetime

from sqlalchemy import Connection, delete, select, text

from sync_hermes.api.a2a_tasks import InquiryState
from sync_hermes.teams.a2a_tasks import capture_tasks
from sync_hermes.teams.a2a_tasks.push import queue
from sync_hermes.teams.a2a_tasks.store import Store
from sync_hermes.teams.a2a_tasks.tables import WAITS_FOR_CAPTURE, inquiries
from sync_hermes.work.ledger.task import Act

_BATCH_SIZE = 100


def run_maintenance(store: Store, db: Connection, now: datetime) -> None:
    """Ends tasks whose capture has ended, expires old ones, and queues push notifications.

    It writes nothing when there is nothing to do.
    """
    followed = select(inquiries.c.capture_id).where(text(WAITS_FOR_CAPTURE)).distinct()
    for capture_id in db.scalars(followed).all():
        capture_tasks.end_if_captured(db, store, capture_id, now)
        db.commit()
    _expire(store, db, now)
    db.commit()
    queue.queue_changes(db, now)
    db.commit()


def _expire(store: Store, db: Connection, now: datetime) -> None:
    is_due = inquiries.c.expires_at <= now
    due = db.scalars(select(inquiries.c.id).where(is_due).limit(_BATCH_SIZE)).all()
    for record in store.find(db, is_due & inquiries.c.id.in_(due), lock=True) if due else ():
        if record.state.has_ended:
            db.execute(delete(inquiries).filter_by(id=record.id))
            continue
        waited = record.state is InquiryState.INPUT_REQUIRED
        cause = "No reply came within an hour." if waited else "It did not end within a week."
        record.cancel(f"{cause} Ask again.", Act(None, now))
        store.save(db, record)
