"""What happens to inquiries while nobody asks after them. Any number of replicas may do it."""

from datetime import datetime

from sqlalchemy import Connection, delete, select, text

from sync_hermes.api.inquiries import InquiryState
from sync_hermes.inquiries import following
from sync_hermes.inquiries.push import queueing
from sync_hermes.inquiries.store import Store
from sync_hermes.inquiries.tables import WAITS_FOR_CAPTURE, inquiries
from sync_hermes.ledger.task import Act

_AT_ONCE = 100


def tend(store: Store, db: Connection, now: datetime) -> None:
    """With nothing to do it only reads."""
    followed = select(inquiries.c.capture_id).where(text(WAITS_FOR_CAPTURE)).distinct()
    for capture_id in db.scalars(followed).all():
        following.settle(db, store, capture_id, now)
        db.commit()
    _expire(store, db, now)
    db.commit()
    queueing.queue_changes(db, now)
    db.commit()


def _expire(store: Store, db: Connection, now: datetime) -> None:
    is_due = inquiries.c.expires_at <= now
    due = db.scalars(select(inquiries.c.id).where(is_due).limit(_AT_ONCE)).all()
    for record in store.find(db, is_due & inquiries.c.id.in_(due), lock=True) if due else ():
        if record.state.has_ended:
            db.execute(delete(inquiries).filter_by(id=record.id))
            continue
        waited = record.state is InquiryState.INPUT_REQUIRED
        cause = "No reply came within an hour." if waited else "It did not end within a week."
        record.cancel(f"{cause} Ask again.", Act(None, now))
        store.save(db, record)
