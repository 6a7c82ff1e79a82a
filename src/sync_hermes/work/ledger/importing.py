"""Imports another tracker's tasks. Later imports update each until someone works on it here."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from sqlalchemy import delete, select

from sync_hermes.access import directory, membership
from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.permissions import authorize_or_create_team
from sync_hermes.api.ledger import importing as api
from sync_hermes.api.ledger.models import BLOCKS, Cause
from sync_hermes.core.errors import Invalid
from sync_hermes.core.sql import chunks, insert_missing
from sync_hermes.core.text import fold
from sync_hermes.work.ledger import dependencies, store
from sync_hermes.work.ledger.creation import act_of
from sync_hermes.work.ledger.states import BLOCKED, COMPLETED, RUNNING
from sync_hermes.work.ledger.tables import task_links, tasks
from sync_hermes.work.ledger.task import Task

_IMPORTED = "imported"
_NOT_WORK = (_IMPORTED, "blocked", "unblocked")
_MAX_CYCLES = 100

_Edge = tuple[int, int, str]


def handlers() -> list[Handler]:
    return [handles(api.IMPORT_TASKS, import_tasks)]


def import_tasks(call: Call, given: api.ForeignTasks) -> api.ImportReport:
    for id_, count in Counter(task.id for task in given.tasks).items():
        if count > 1:
            raise Invalid(f"The id '{id_}' stands {count} times. Each task needs one of its own.")
    authorize_or_create_team(call, given.team, api.IMPORT_TASKS.rule.role)
    report = _Import(call, given).run()
    if given.dry_run:
        call.undo()
    return report


class _Import:
    def __init__(self, call: Call, given: api.ForeignTasks) -> None:
        self._call, self._given = call, given
        self._prefix = f"{fold(given.source)}:"
        self._counts: Counter[str] = Counter()
        self._kept: list[str] = []
        self._members = directory.with_aliases(call, membership.members_by_handle(call))
        self._known = self._imported_before()

    def run(self) -> api.ImportReport:
        mirrored = set()
        for done, foreign in enumerate(self._given.tasks, 1):
            if task := self._mirror(foreign):
                mirrored.add(task.id)
            self._call.progress("Importing tasks", done, len(self._given.tasks))
        links, missing, cyclic = self._link(mirrored)
        ids = [self._known[foreign.id].id for foreign in self._given.tasks]
        after = [task for part in chunks(ids, 500) for task in store.by_ids(self._call.db, part)]
        assignees = {task.assignee for task in self._given.tasks if task.assignee}
        return api.ImportReport(
            dry_run=self._given.dry_run,
            tasks=len(ids),
            **{name: self._counts[name] for name in ("added", "updated", "unchanged")},
            kept=self._kept,
            states=Counter(task.state for task in after),
            links=links,
            missing_links=missing,
            cyclic_links=cyclic,
            unmatched_assignees=sorted(a for a in assignees if fold(a) not in self._members),
        )

    def _imported_before(self) -> dict[str, Task]:
        of_source = tasks.c.imported_as.startswith(self._prefix, autoescape=True)
        listed = select(tasks.c.id).where(tasks.c.team_id == self._call.team.id, of_source)
        ids = sorted(self._call.db.scalars(listed))
        found = (task for part in chunks(ids, 500) for task in store.lock(self._call.db, part))
        return {str(task.imported_as).removeprefix(self._prefix): task for task in found}

    def _mirror(self, foreign: api.ForeignTask) -> Task | None:
        """Adds or updates a task. Returns None if it was worked on or completed here, and so is
        kept.
        """
        call = self._call
        task = self._known.get(foreign.id) or Task(
            tenant_id=call.caller.tenant_id,
            team=call.team,
            requester=call.caller.person,
            title=foreign.title,
            imported_as=self._prefix + foreign.id,
            created_at=foreign.created_at or call.at,
            changed_at=call.at,
        )
        touched = any(event.action not in _NOT_WORK for event in task.events)
        if touched or (task.state is COMPLETED and foreign.state is not COMPLETED):
            if task.cause is Cause.HELD_ELSEWHERE:  # Only its tracker knows when it is done.
                self._follow_state(task, foreign)
            self._kept.append(foreign.id)
            return None

        before = (task.title, task.description, task.priority, task.assignee, len(task.events))
        task.title, task.description = foreign.title, foreign.description
        task.priority = foreign.priority
        task.assignee = self._members.get(fold(foreign.assignee or ""))
        self._follow_state(task, foreign)
        after = (task.title, task.description, task.priority, task.assignee, len(task.events))
        self._counts["added" if not task.id else "unchanged" if after == before else "updated"] += 1
        if not task.id:
            store.insert(call.db, task)
            self._known[foreign.id] = task
        return task

    def _follow_state(self, task: Task, foreign: api.ForeignTask) -> None:
        last = next((event for event in reversed(task.events) if event.action == _IMPORTED), None)
        if last is None or last.state is not foreign.state:
            # A task that is running or blocked in the other tracker must not be claimed here too.
            cause = Cause.HELD_ELSEWHERE if foreign.state in (RUNNING, BLOCKED) else None
            note = f"It was '{foreign.status}' in {self._given.source}."
            task.put(foreign.state, _IMPORTED, act_of(self._call), note, cause)
            task.dismissed = True

    def _link(self, mirrored: set[int]) -> tuple[int, list[api.LeftOutLink], list[api.LeftOutLink]]:
        db, by_id = self._call.db, {task.id: task for task in self._known.values()}
        edges: dict[_Edge, api.LeftOutLink] = {}
        missing = []
        for foreign in self._given.tasks:
            for link in foreign.links:
                named = api.LeftOutLink(task=foreign.id, to=link.to, kind=link.kind)
                if other := self._known.get(link.to):
                    edges[self._known[foreign.id].id, other.id, link.kind] = named
                else:
                    missing.append(named)
        count = len(edges)
        edges = {edge: named for edge, named in edges.items() if edge[0] in mirrored}

        for part in chunks(mirrored):
            db.execute(delete(task_links).where(task_links.c.task_id.in_(part)))
        graph = dependencies.blocking_graph(db, self._call.team.id)
        cyclic = [edges.pop(edge) for edge in _break_cycles(graph, edges)]
        names = ("task_id", "other_id", "kind")
        insert_missing(db, task_links, [dict(zip(names, edge, strict=True)) for edge in edges])
        for task_id, other_id, _ in edges:
            by_id[task_id].linked = by_id[other_id].linked = True

        in_order = dependencies.blockers_first({**dict.fromkeys(by_id, ()), **graph})
        dependencies.save_all(db, [by_id[id_] for id_ in in_order if id_ in by_id], self._call.at)
        return count - len(cyclic), missing, cyclic


def _break_cycles(graph: defaultdict[int, set[int]], edges: Iterable[_Edge]) -> list[_Edge]:
    """Adds the blocking edges to the graph, except one per cycle. Returns the edges left out."""
    added = {edge for edge in edges if edge[2] == BLOCKS}
    for task_id, other_id, _ in added:
        graph[task_id].add(other_id)
    left_out: list[_Edge] = []
    while cycle := dependencies.find_cycle(graph):
        if len(left_out) == _MAX_CYCLES:
            raise Invalid(f"The dependencies hold over {_MAX_CYCLES} cycles. Mend them first.")
        steps = [(cycle[i], cycle[i + 1], BLOCKS) for i in range(len(cycle) - 1)]
        edge = max(step for step in steps if step in added)
        graph[edge[0]].discard(edge[1])
        left_out.append(edge)
    return left_out
