"""Links between tasks, and what follows from them when a task changes."""

from collections import defaultdict, deque
from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import Connection, select

from sync_hermes.api.ledger.models import BLOCKS, Cause, Link, State
from sync_hermes.core.sql import chunks, insert_missing, run_on_driver
from sync_hermes.ledger import steering, store
from sync_hermes.ledger.states import COMPLETED
from sync_hermes.ledger.tables import task_links, tasks
from sync_hermes.ledger.task import Act, Task, task_name


def load_links(db: Connection, task: Task) -> set[str]:
    """Fills in `task.links`. Gives those of them that are stalled behind a failure."""
    if not task.linked:
        return set()
    rows = run_on_driver(
        db,
        "SELECT t.id, l.kind, t.state, t.cause FROM task_links l JOIN tasks t ON t.id = l.other_id"
        " WHERE l.task_id = ? ORDER BY t.id, l.kind",
        [task.id],
    )
    task.links = [
        Link(task=task_name(id_), kind=kind, state=State(state)) for id_, kind, state, _ in rows
    ]
    return {task_name(id_) for id_, _, _, cause in rows if cause == Cause.BLOCKER_FAILED}


def link(db: Connection, task: Task, blockers: Iterable[Task]) -> None:
    """All are locked, so a blocker that finishes now will find its new dependent."""
    rows = []
    for blocker in blockers:
        task.linked = blocker.linked = True
        store.save(db, blocker)
        rows.append({"task_id": task.id, "other_id": blocker.id, "kind": BLOCKS})
    insert_missing(db, task_links, rows)


def blocking_graph(db: Connection, team_id: int) -> defaultdict[int, set[int]]:
    """Without completed tasks: they wait for nothing, so no cycle runs through them."""
    edges = (
        select(task_links.c.task_id, task_links.c.other_id)
        .join(tasks, tasks.c.id == task_links.c.task_id)
        .where(tasks.c.team_id == team_id, tasks.c.state != COMPLETED, task_links.c.kind == BLOCKS)
    )
    graph = defaultdict(set)
    for task_id, other_id in db.execute(edges):
        graph[task_id].add(other_id)
    return graph


def save_and_pass_on(db: Connection, task: Task, at: datetime) -> None:
    """Saves a locked task, and opens or stalls whatever waits for it, however far down."""
    save_all(db, [task], at)


def save_all(db: Connection, changed: Iterable[Task], at: datetime) -> None:
    """All are saved before any dependent is loaded, since one of them may be that dependent."""
    pending = deque(ids for task in changed for ids in _settle_and_save(db, task, at))
    while pending:
        for dependent in store.lock(db, pending.popleft()):
            pending += _settle_and_save(db, dependent, at)


def _settle_and_save(db: Connection, task: Task, at: datetime) -> Iterable[list[int]]:
    """Gives the ids of the dependents that must be looked at in turn."""
    before = _bearing(State(str(task.stored["state"])), task.stored["cause"])
    steering.settle(task, Act(None, at), load_links(db, task))
    store.save(db, task)
    if not task.linked or _bearing(task.state, task.cause) == before:
        return ()
    dependents = "SELECT task_id FROM task_links WHERE other_id = ? AND kind = ? ORDER BY task_id"
    return chunks([id_ for (id_,) in run_on_driver(db, dependents, [task.id, BLOCKS])], 200)


def _bearing(state: State, cause: object) -> tuple[bool, bool]:
    """All that a dependent cares about: whether its blocker is done, and whether it is broken."""
    is_done = state is COMPLETED
    return is_done, not is_done and (state.is_finished or cause == Cause.BLOCKER_FAILED)
