"""Captures in the database. Each has a ledger task, and a team has one capture per source."""

from typing import Any

from sqlalchemy import Connection, Row, insert, select, update

from sync_hermes.access.call import Call
from sync_hermes.access.directory import lock_tenant
from sync_hermes.api import captures as api
from sync_hermes.api.ledger.models import State
from sync_hermes.core.encryption import Cipher
from sync_hermes.core.errors import Conflict, NotFound
from sync_hermes.core.sql import page_of
from sync_hermes.core.text import count_of
from sync_hermes.teams.decisions import retention
from sync_hermes.teams.decisions.capture_state import CaptureState
from sync_hermes.teams.decisions.tables import captures
from sync_hermes.work.ledger import jobs

JOB = api.CAPTURE_DECISION.name

CaptureRow = Row[*tuple[Any, ...]]


class Captures:
    def __init__(self, cipher: Cipher) -> None:
        self._cipher = cipher

    def start(
        self, call: Call, source: str, work: CaptureState, notes: list[str] | None = None
    ) -> api.Capture:
        """Starts a capture, or resumes the source's running or failed one.

        A completed capture is returned as a duplicate, unless `work.again` is set.
        """
        lock_tenant(call)
        row = call.db.execute(
            select(captures).filter_by(team_id=call.team.id, source=source)
        ).first()
        before = row and shown(call.db, row)
        if before and before.state == "completed" and not work.again:
            known = {"duplicate": True, "confirmed": 0, "candidates": 0, "dropped": {}}
            return _with_summary(before.model_copy(update=known))
        values: dict[str, Any] = {"error": None, "given_up": False, "started_at": call.at}
        begun = self.work_of(row) if row and row.encrypted_work else None
        if before and begun and begun.findings and begun.route != work.route and not before.error:
            raise Conflict(
                f"Capture {before.id} is at work on this meeting. Ask again once it has ended."
            )
        # Resume only if the transcript is here. A search of Fathom's list restarts, since its
        # cursor may have expired.
        if begun and begun.utterances and begun.route == work.route != "agent":
            asked_anew = work.model_dump(include={"title", "held_on"}, exclude_none=True)
            work = begun.model_copy(update=asked_anew | {"again": work.again or begun.again})
        else:
            work.again |= bool(begun and begun.again)
            report = {"title": work.title, "route": work.route, "notes": notes or []}
            values["report"] = report | {"done": 0, "total": 1}
        values |= {"encrypted_work": self._encrypted(work), "steps": row.steps + 1 if row else 0}
        values["askers"] = row.askers + 1 if row and before and not before.has_ended else 1
        if row:
            id_ = row.id
            call.db.execute(update(captures).filter_by(id=id_).values(values))
        else:
            values |= {"team_id": call.team.id, "source": source, "created_at": call.at}
            values["requester_id"] = call.caller.person and call.caller.person.id
            id_ = call.db.execute(insert(captures).returning(captures.c.id), values).scalar_one()
        if before is None or before.has_ended:
            jobs.enqueue_once(call, JOB, id_)
        retention.sweep_and_schedule(call)
        return shown(call.db, find(call, id_))

    def work_of(self, row: CaptureRow) -> CaptureState:
        return CaptureState.model_validate_json(self._cipher.decrypt(row.encrypted_work))

    def save(self, call: Call, row: CaptureRow, work: CaptureState | None, **report: Any) -> None:
        """Saves the result of a step. `work=None` completes the capture."""
        values = {
            "encrypted_work": work and self._encrypted(work),
            "report": row.report | report,
            "steps": row.steps + 1,
            "error": None,
        }
        call.db.execute(update(captures).filter_by(id=row.id).values(values))

    def _encrypted(self, work: CaptureState) -> str:
        return self._cipher.encrypt(work.without_keys().model_dump_json(exclude_none=True))


def find(call: Call, id_: int) -> CaptureRow:
    row = call.db.execute(select(captures).filter_by(id=id_, team_id=call.team.id)).first()
    if row is None:
        raise NotFound(f"There is no capture {id_}. `sync-hermes meeting list` shows the ids.")
    call.target.object_id = str(id_)
    return row


def get_capture(call: Call, named: api.CaptureId) -> api.Capture:
    return shown(call.db, find(call, named.id))


def list_captures(call: Call, query: api.TeamPage) -> api.Captures:
    listed = select(captures.c.id).filter_by(team_id=call.team.id).order_by(captures.c.id.desc())
    rows, total = page_of(call.db, listed, query.limit, query.offset)
    found = [shown(call.db, find(call, row["id"])) for row in rows]
    call.target.object_id = None
    return api.Captures(captures=found, total=total)


def by_id(db: Connection, id_: int) -> api.Capture:
    return shown(db, db.execute(select(captures).filter_by(id=id_)).one())


def withdraw(call: Call, id_: int) -> bool:
    """Withdraws one request for a capture. Returns True if it was the last, which stops it."""
    that = update(captures).filter_by(id=id_)
    if call.db.scalar(that.values(askers=captures.c.askers - 1).returning(captures.c.askers)):
        return False
    stop_capture(call, id_, "It was canceled.")
    return True


def stop_capture(call: Call, id_: int, why: str) -> None:
    """Ends a capture and deletes its work. Raising `steps` discards a step that is running."""
    stopped = {"given_up": True, "encrypted_work": None, "steps": captures.c.steps + 1}
    call.db.execute(update(captures).filter_by(id=id_).values(**stopped, error=why))
    jobs.end_queued(call, JOB, id_, succeeded=False)


def shown(db: Connection, row: CaptureRow) -> api.Capture:
    task = jobs.latest(db, JOB, row.id)
    assert task, "a capture is saved together with its task"
    error = row.error
    if row.encrypted_work is None and not row.given_up:
        state = "completed"
    elif row.given_up or task.state.is_finished:
        state, error = "failed", error or f"Its task is {task.state}. {task.detail}".strip()
    else:
        state = "queued" if task.state is State.OPEN and not row.report["done"] else "running"
    fields = {"id": row.id, "task": task.name, "state": state, "error": error, "summary": ""}
    report = row.report if row.error else row.report | {"outage": False}
    return _with_summary(api.Capture(**fields, **report, created_at=row.created_at))


def _with_summary(capture: api.Capture) -> api.Capture:
    if capture.state == "failed":
        summary = f"The capture failed. {capture.error}"
    elif capture.error:
        summary = f"The capture has logged nothing yet, and will be tried again. {capture.error}"
    elif capture.state != "completed":
        summary = (
            f"The capture is {capture.state}, and has logged nothing yet. Ask again by its id."
        )
    elif capture.duplicate:
        summary = "This meeting was captured before, so nothing is added. `again` looks for more."
    elif capture.meeting is None:
        summary = (
            f"Fathom lists {count_of(len(capture.captures), 'meeting')}, each with its own capture."
        )
    else:
        dropped = ", ".join(f"{cause}: {count}" for cause, count in capture.dropped.items())
        summary = (
            f"Logged {count_of(capture.confirmed, 'decision')}, and "
            f"{count_of(capture.candidates, 'candidate')} for an admin to confirm or reject."
        )
        if dropped:
            summary += f" Dropped {sum(capture.dropped.values())} ({dropped})."
    return capture.model_copy(update={"summary": summary})
