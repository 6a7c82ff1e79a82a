"""Defines a stuck task, which needs a person's help, both in Python and in SQL."""

from datetime import datetime, timedelta

from sqlalchemy import ColumnElement

from sync_hermes.api.ledger.models import Cause, State
from sync_hermes.work.ledger.tables import tasks
from sync_hermes.work.ledger.task import Task

TOO_LONG = timedelta(hours=24)

_UNTAKEN = (State.OPEN, State.NEEDS_REVIEW)
_HELD_UP = (Cause.BLOCKER_FAILED, Cause.AWAITING_PUBLICATION)


def is_stuck(task: Task, now: datetime) -> bool:
    neglected = task.state in _UNTAKEN and task.changed_at < now - TOO_LONG
    return neglected or task.cause in _HELD_UP or task.state == State.FAILED


def stuck_tasks(now: datetime) -> ColumnElement[bool]:
    task = tasks.c
    neglected = task.state.in_(_UNTAKEN) & (task.changed_at < now - TOO_LONG)
    return neglected | task.cause.in_(_HELD_UP) | (task.state == State.FAILED)
