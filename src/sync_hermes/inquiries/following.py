"""Inquiries that wait for a capture. The service does the work, so no orchestrator has to live."""

from datetime import datetime

from sqlalchemy import Connection

from sync_hermes.access.call import Call
from sync_hermes.api.inquiries import Inquiry, Step
from sync_hermes.decisions import captures
from sync_hermes.inquiries.record import Record
from sync_hermes.inquiries.store import Store
from sync_hermes.inquiries.tables import inquiries
from sync_hermes.ledger.task import Act


def settle(db: Connection, store: Store, capture_id: int, now: datetime) -> None:
    """If the capture has ended, so do all that wait for it."""
    if not (capture := captures.by_id(db, capture_id)).has_ended:
        return
    for record in store.find(db, inquiries.c.capture_id == capture_id, lock=True):
        if record.state.is_under_way:
            record.advance(Step.of_capture(capture), Act(None, now))
        record.capture_id = None
        store.save(db, record)


def with_progress(db: Connection, record: Record) -> Inquiry:
    inquiry = record.shown()
    if record.capture_id and inquiry.state.is_under_way:
        capture = captures.by_id(db, record.capture_id)
        inquiry.note = f"The capture has done {capture.done} of {capture.total} parts."
        if capture.error:
            inquiry.note += f" The next will be tried again. {capture.error}"
    return inquiry


def stop(call: Call, record: Record) -> str:
    """Stops the capture, unless that would stop another's work. Says which it was."""
    assert record.capture_id
    if captures.withdraw(call, record.capture_id):
        return "The capture was stopped, and logged nothing."
    return "The capture goes on, since it was asked for apart from this task too."
