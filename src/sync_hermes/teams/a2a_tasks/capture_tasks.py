"""A2A tasks that wait for a capture. The service runs it, so the orchestrator may be down."""

from datetime import datetime

from sqlalchemy import Connection

from sync_hermes.access.call import Call
from sync_hermes.api.a2a_tasks import Inquiry, Step
from sync_hermes.teams.a2a_tasks.record import Record
from sync_hermes.teams.a2a_tasks.store import Store
from sync_hermes.teams.a2a_tasks.tables import inquiries
from sync_hermes.teams.decisions import captures
from sync_hermes.work.ledger.task import Act


def end_if_captured(db: Connection, store: Store, capture_id: int, now: datetime) -> None:
    """If the capture has ended, ends every A2A task that waits for it."""
    if not (capture := captures.by_id(db, capture_id)).has_ended:
        return
    for record in store.find(db, inquiries.c.capture_id == capture_id, lock=True):
        if record.state.is_under_way:
            record.advance(Step.of_capture(capture), Act(None, now))
        record.capture_id = None
        store.save(db, record)


def with_progress(db: Connection, record: Record) -> Inquiry:
    shown = record.shown()
    if record.capture_id and shown.state.is_under_way:
        capture = captures.by_id(db, record.capture_id)
        shown.note = f"The capture has done {capture.done} of {capture.total} parts."
        if capture.error:
            shown.note += f" The next will be tried again. {capture.error}"
    return shown


def stop(call: Call, record: Record) -> str:
    """Stops the task's capture, unless another request still wants it. Returns a note on which."""
    assert record.capture_id
    if captures.withdraw(call, record.capture_id):
        return "The capture was stopped, and logged nothing."
    return "The capture goes on, since it was asked for apart from this task too."
