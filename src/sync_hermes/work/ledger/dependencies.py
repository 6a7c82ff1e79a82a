"""Dependencies between tasks: links, cycles, and updating dependents when a task changes."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Mapping
from datetime import datetime
from graphlib import CycleError, TopologicalSorter
from typing import TypeVar

from sqlalchemy import Connection, select

from sync_hermes.api.ledger.models import BLOCKS, Cause, Link, State
from sync_hermes.core.sql import chunks, insert_missing, run_on_driver
from sync_hermes.work.ledger import actions, store
from sync_hermes.work.ledger.states import COMPLETED
from sync_hermes.work.ledger.tables import task_links, tasks
from sync_hermes.work.ledger.task import Act, Task, task_name

Node = TypeVar("Node", bound=Hashable)


def load_links(db: Connection, task: Task) -> set[str]:
    """Fills in `task.links`, and returns the names of the linked tasks that a failure blocks."""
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
    """Makes a task depend on blockers. All must be locked, so none can finish and miss the link."""
    rows = []
    for blocker in blockers:
        task.linked = blocker.linked = True
        store.save(db, blocker)
        rows.append({"task_id": task.id, "other_id": blocker.id, "kind": BLOCKS})
    insert_missing(db, task_links, rows)


def blocking_graph(db: Connection, team_id: int) -> defaultdict[int, set[int]]:
    """Maps each task to its blockers. Completed tasks are left out: no cycle includes one."""
    edges = (
        select(task_links.c.task_id, task_links.c.other_id)
        .join(tasks, tasks.c.id == task_links.c.task_id)
        .where(tasks.c.team_id == team_id, tasks.c.state != COMPLETED, task_links.c.kind == BLOCKS)
    )
    graph = defaultdict(set)
    for task_id, other_id in db.execute(edges):
        graph[task_id].add(other_id)
    return graph


def save_and_propagate(db: Connection, task: Task, at: datetime) -> None:
    """Saves a locked task, and opens or blocks its direct and indirect dependents."""
    save_all(db, [task], at)


def save_all(db: Connection, changed: Iterable[Task], at: datetime) -> None:
    """Saves all the tasks before loading any dependent, since one of them may be that dependent."""
    pending = deque(ids for task in changed for ids in _update_and_save(db, task, at))
    while pending:
        for dependent in store.lock(db, pending.popleft()):
            pending += _update_and_save(db, dependent, at)


def _update_and_save(db: Connection, task: Task, at: datetime) -> Iterable[list[int]]:
    """Updates and saves one task. Returns the ids of the dependents to update next, in batches."""
    before = _blocker_status(State(str(task.stored["state"])), task.stored["cause"])
    actions.open_or_block(task, Act(None, at), load_links(db, task))
    store.save(db, task)
    if not task.linked or _blocker_status(task.state, task.cause) == before:
        return ()
    dependents = "SELECT task_id FROM task_links WHERE other_id = ? AND kind = ? ORDER BY task_id"
    return chunks([id_ for (id_,) in run_on_driver(db, dependents, [task.id, BLOCKS])], 200)


def _blocker_status(state: State, cause: object) -> tuple[bool, bool]:
    """Returns what matters to a dependent: whether its blocker is done, and whether it failed."""
    is_done = state is COMPLETED
    return is_done, not is_done and (state.is_finished or cause == Cause.BLOCKER_FAILED)


def find_cycle(depends_on: Mapping[Node, Iterable[Node]]) -> list[Node] | None:
    """Returns a path that ends where it starts, each node depending on the next, or None."""
    try:
        TopologicalSorter(depends_on).prepare()
    except CycleError as error:
        return list(reversed(error.args[1]))
    return None


def blockers_first(depends_on: Mapping[Node, Iterable[Node]]) -> list[Node]:
    return list(TopologicalSorter(depends_on).static_order())
