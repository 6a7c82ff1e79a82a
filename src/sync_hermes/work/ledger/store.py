"""Tasks in the database. Every worker's call comes here, so it uses the driver for speed."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from sqlalchemy import Connection

from sync_hermes.api.ledger.models import Cause, State
from sync_hermes.core.named import Named, named
from sync_hermes.core.sql import (
    Statement,
    driver_time,
    for_update,
    marks,
    run_on_driver,
    time_from_driver,
    write_on_driver,
)
from sync_hermes.work.ledger.task import Event, Task

_NAMED = {"team": "teams", "requester": "people", "assignee": "people", "worker": "people"}
_TIMES = ("lease_expires_at", "not_before", "created_at", "changed_at")
_FLAGS = ("requires_review", "requires_publication", "linked", "dismissed")
_FIELDS = (*_NAMED, *_TIMES, *_FLAGS)
_PLAIN = tuple(
    name
    for name in Task.__dataclass_fields__
    if name not in (*_FIELDS, "events", "stored_events", "links", "stored")
)

_SELECT = "SELECT {} FROM tasks t".format(
    ", ".join(
        [
            *(f"t.{name}" for name in (*_PLAIN, *_TIMES, *_FLAGS)),
            *(
                f"t.{name}_id, (SELECT handle FROM {table} WHERE id = t.{name}_id)"
                for name, table in _NAMED.items()
            ),
        ]
    )
)
_EVENT_COLUMNS = "task_id, number, at, action, state, actor_id, attempt, note, kind, uri, sha256"


def find(
    db: Connection,
    where: str,
    values: Sequence[object],
    *,
    lock: bool = False,
    skip_locked: bool = False,
) -> list[Task]:
    """`where` refers to the table as `t`, and may include ORDER BY and LIMIT. Lock to save."""
    locking = for_update(db, skip_locked=skip_locked) if lock else ""
    return [_task(row) for row in run_on_driver(db, f"{_SELECT} WHERE {where}{locking}", values)]


def by_ids(db: Connection, task_ids: Sequence[int]) -> list[Task]:
    """Returns the tasks in the order given."""
    found = find(db, f"t.id IN {marks(1, len(task_ids))}", task_ids) if task_ids else []
    by_id = {task.id: task for task in found}
    return [by_id[task_id] for task_id in task_ids if task_id in by_id]


def with_history(db: Connection, tasks: list[Task]) -> list[Task]:
    by_id = {task.id: task for task in tasks}
    if not by_id:
        return tasks
    rows = run_on_driver(
        db,
        f"SELECT {_EVENT_COLUMNS}, (SELECT handle FROM people WHERE id = actor_id)"
        f" FROM task_events WHERE task_id IN {marks(1, len(by_id))} ORDER BY task_id, number",
        list(by_id),
    )
    for task_id, _, at, action, state, actor_id, *rest, handle in rows:
        event = Event(time_from_driver(at), action, State(state), named(actor_id, handle), *rest)
        by_id[task_id].events.append(event)
        by_id[task_id].stored_events += 1
    return tasks


def lock(db: Connection, task_ids: Collection[int]) -> list[Task]:
    """Locks and loads tasks in order of id, which makes deadlocks rare."""
    where = f"t.id IN {marks(1, len(task_ids))} ORDER BY t.id"
    return with_history(db, find(db, where, list(task_ids), lock=True)) if task_ids else []


def insert(db: Connection, task: Task) -> bool:
    """Inserts a task and sets its id. Returns False if the team has used its idempotency key."""
    row = _row(db, task)
    del row["id"]
    added = run_on_driver(
        db,
        f"INSERT INTO tasks ({', '.join(row)}) VALUES {marks(1, len(row))}"
        " ON CONFLICT DO NOTHING RETURNING id",
        list(row.values()),
    )
    if added:
        task.id = added[0][0]
        task.stored = {**row, "id": task.id}
        write_on_driver(db, [*_new_events(db, task)])
    return bool(added)


def save(db: Connection, task: Task) -> None:
    write_on_driver(db, [*_changed_columns(db, task), *_new_events(db, task)])


def _changed_columns(db: Connection, task: Task) -> Iterator[Statement]:
    """Updates only the changed columns, so that indexes on the others are not rewritten."""
    row = _row(db, task)
    if changed := {name: value for name, value in row.items() if value != task.stored[name]}:
        assignments = ", ".join(f"{name} = ?" for name in changed)
        yield f"UPDATE tasks SET {assignments} WHERE id = ?", [*changed.values(), task.id]
    task.stored = row


def _new_events(db: Connection, task: Task) -> Iterator[Statement]:
    values: list[object] = []
    new = task.events[task.stored_events :]
    for number, (at, action, state, by, *rest) in enumerate(new, task.stored_events + 1):
        values += (task.id, number, driver_time(db, at), action, state.value, by and by.id, *rest)
    if new:
        rows = marks(len(new), len(values) // len(new))
        yield f"INSERT INTO task_events ({_EVENT_COLUMNS}) VALUES {rows}", values
    task.stored_events = len(task.events)


def _task(row: tuple[Any, ...]) -> Task:
    cells = iter(row)
    stored = {name: next(cells) for name in (*_PLAIN, *_TIMES, *_FLAGS)}
    fields = {
        **stored,
        **{name: stored[name] and time_from_driver(stored[name]) for name in _TIMES},
        **{name: bool(stored[name]) for name in _FLAGS},
        "state": State(stored["state"]),
        "cause": stored["cause"] and Cause(stored["cause"]),
    }
    for name in _NAMED:
        stored[f"{name}_id"] = next(cells)
        fields[name] = named(stored[f"{name}_id"], next(cells))
    return Task(**fields, stored=stored)


def _row(db: Connection, task: Task) -> dict[str, object]:
    row = {name: getattr(task, name) for name in (*_PLAIN, *_FLAGS)}
    row["state"], row["cause"] = str(task.state), task.cause and str(task.cause)
    for name in _TIMES:
        moment = getattr(task, name)
        row[name] = moment and driver_time(db, moment)
    for name in _NAMED:
        who: Named | None = getattr(task, name)
        row[f"{name}_id"] = who and who.id
    return row
