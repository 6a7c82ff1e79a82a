"""Deletes a team's transcripts, output, messages and snapshots after their retention periods.

It never deletes a task, an audit row, or anything that unfinished work may still need.
"""

from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, FromClause, Select, delete, exists, select

from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.directory import lock_tenant
from sync_hermes.api.captures import NewRetention
from sync_hermes.api.fields import AboutTeam
from sync_hermes.api.fleet import costs as api
from sync_hermes.api.fleet.messages import MessageKind
from sync_hermes.api.ledger.models import State
from sync_hermes.core.sql import upsert
from sync_hermes.people.evaluation.staleness import prune_before
from sync_hermes.teams.decisions import retention as transcripts
from sync_hermes.work.fleet.tables import messages, outputs, periods
from sync_hermes.work.ledger import jobs
from sync_hermes.work.ledger.tables import task_links, tasks

_DAY = timedelta(days=1)


def handlers() -> list[Handler]:
    return [handles(api.GET_PERIODS, get_periods), handles(api.PRUNE, prune)]


def get_periods(call: Call, _: AboutTeam) -> api.Periods:
    row = call.db.execute(select(periods).filter_by(team_id=call.team.id)).mappings().first()
    own = {name: row and row[name] for name in _PRUNERS}
    return api.Periods(transcripts=transcripts.days_kept(call), **own)


def prune(call: Call, asked: api.Pruning) -> api.Pruned:
    lock_tenant(call)
    days = get_periods(call, asked).model_dump(include=set(_PRUNERS))
    for name, given in asked.model_dump(include=set(_PRUNERS), exclude_none=True).items():
        days[name] = None if given == "forever" else given
    upsert(call.db, periods, ["team_id"], [{"team_id": call.team.id, **days}])
    swept = transcripts.set_retention(call, NewRetention(team=asked.team, days=asked.transcripts))
    deleted = {"transcripts": swept.deleted} | {
        name: 0 if days[name] is None else pruner(call, call.at - days[name] * _DAY)
        for name, pruner in _PRUNERS.items()
    }
    every = int(_DAY.total_seconds()) * any(one is not None for one in days.values())
    jobs.set_schedule(
        call.db, call.caller.tenant_id, api.PRUNE.name, call.team.id, every, call.at + _DAY
    )
    pruned = api.Pruned(dry_run=asked.dry_run, periods=get_periods(call, asked), deleted=deleted)
    if asked.dry_run:
        call.db.rollback()
    return pruned


def _is_over(table: FromClause) -> ColumnElement[bool]:
    """Matches tasks that have ended. A failed one may be reopened, so it counts once dismissed."""
    is_given_up = (table.c.state == State.FAILED) & table.c.dismissed
    return table.c.state.in_([State.COMPLETED, State.CANCELLED]) | is_given_up


def _done_with(call: Call, before: datetime) -> Select[int]:
    """Selects the team's tasks that ended before `before`, and that no unfinished task needs."""
    dependent = tasks.alias("dependent")
    is_needed = exists().where(
        task_links.c.other_id == tasks.c.id,
        task_links.c.task_id == dependent.c.id,
        ~_is_over(dependent),
    )
    ended = _is_over(tasks) & (tasks.c.changed_at <= before)
    return select(tasks.c.id).where(tasks.c.team_id == call.team.id, ended, ~is_needed)


def _outputs(call: Call, before: datetime) -> int:
    old = delete(outputs).where(outputs.c.task_id.in_(_done_with(call, before)))
    return call.db.execute(old).rowcount


def _messages(call: Call, before: datetime) -> int:
    message, answer = messages.c, messages.alias("answer").c
    is_answered = exists().where(answer.answers == message.id)
    old = delete(messages).where(
        message.team_id == call.team.id,
        message.acknowledged_at <= before,
        message.task_id.is_(None) | message.task_id.in_(_done_with(call, call.at)),
    )
    is_question = message.kind == MessageKind.QUESTION.value
    # Delete questions first. One that outlived its answer would count as unanswered forever.
    is_needed = exists().where(messages.alias("question").c.id == message.answers)
    in_turn = (is_question & is_answered, ~is_question & ~is_needed)
    return sum(call.db.execute(old.where(these)).rowcount for these in in_turn)


def _snapshots(call: Call, before: datetime) -> int:
    return prune_before(call.db, call.team.id, before)


_PRUNERS = {"outputs": _outputs, "messages": _messages, "snapshots": _snapshots}
