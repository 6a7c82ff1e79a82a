"""Lists and pages a caller's A2A tasks, most recently changed first."""

import re
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Select, func, select

from sync_hermes.access.call import Call
from sync_hermes.api.a2a_tasks import InquiryQuery, InquiryState
from sync_hermes.api.ledger.models import Cause, State
from sync_hermes.core.errors import Invalid
from sync_hermes.teams.a2a_tasks.record import ledger_states
from sync_hermes.teams.a2a_tasks.store import visible_to
from sync_hermes.teams.a2a_tasks.tables import inquiries
from sync_hermes.work.ledger.tables import tasks

_EPOCH = datetime.fromtimestamp(0, UTC)
_TICK = timedelta(microseconds=1)


def waiting(call: Call, context_id: str | None = None) -> list[str]:
    """Returns the ids of the caller's tasks that wait for a reply, newest first."""
    listed = _own(call, context_id).where(tasks.c.state == State.NEEDS_INPUT)
    return list(call.db.scalars(listed))


def page(call: Call, query: InquiryQuery) -> tuple[list[str], int, str | None]:
    """Returns the ids on one page, the total on all pages, and the next page's token."""
    listed = _own(call, query.context_id)
    if query.state:
        is_rejected = tasks.c.cause.is_not_distinct_from(Cause.REJECTED)
        listed = listed.where(
            tasks.c.state.in_(ledger_states(query.state)),
            is_rejected if query.state is InquiryState.REJECTED else ~is_rejected,
        )
    if query.changed_since:
        listed = listed.where(tasks.c.changed_at >= query.changed_since)
    total = call.db.execute(select(func.count()).select_from(listed.subquery())).scalar_one()
    if query.after:
        listed = listed.where(_is_after(query.after))
    rows = call.db.execute(listed.limit(query.limit + 1)).all()
    shown = rows[: query.limit]
    next_ = None
    if len(rows) > len(shown):
        next_ = f"{(shown[-1].changed_at - _EPOCH) // _TICK}-{shown[-1].task_id}"
    return [row.id for row in shown], total, next_


def _own(call: Call, context_id: str | None) -> Select[*tuple[Any, ...]]:
    assert call.caller.person
    listed = (
        select(inquiries.c.id, inquiries.c.task_id, tasks.c.changed_at)
        .join_from(inquiries, tasks)
        .where(visible_to(call, call.caller.person))
        .order_by(tasks.c.changed_at.desc(), tasks.c.id.desc())
    )
    return listed.where(inquiries.c.context_id == context_id) if context_id else listed


def _is_after(token: str) -> ColumnElement[bool]:
    if not (place := re.fullmatch("([0-9]{1,16})-([0-9]{1,18})", token)):
        raise Invalid("That is no page token. Give the one that came with the page before.")
    changed_at, task_id = _EPOCH + int(place[1]) * _TICK, int(place[2])
    is_tied = (tasks.c.changed_at == changed_at) & (tasks.c.id < task_id)
    return (tasks.c.changed_at < changed_at) | is_tied
