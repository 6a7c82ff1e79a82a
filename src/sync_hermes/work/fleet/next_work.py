"""Finds an agent's next review or task, by the capabilities that the roster gives it."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from sqlalchemy import select, update

from sync_hermes.access.call import Call
from sync_hermes.api.fleet.roster import Harness, Roster
from sync_hermes.api.ledger.models import State
from sync_hermes.core.sql import driver_time, upsert
from sync_hermes.work.fleet import assignments, costs
from sync_hermes.work.fleet.store import AgentRow
from sync_hermes.work.fleet.tables import review_holds
from sync_hermes.work.ledger import attempts, dependencies
from sync_hermes.work.ledger import store as ledger
from sync_hermes.work.ledger.capabilities import as_text, covered_by, names_in
from sync_hermes.work.ledger.creation import act_of
from sync_hermes.work.ledger.leases import end_lapsed, lock_next
from sync_hermes.work.ledger.replies import fields_of
from sync_hermes.work.ledger.task import Task
from sync_hermes.work.ledger.visibility import as_target

MOST_REVIEW_TRIES = 3

# A person reviews a task's last attempt, so that two agents cannot pass it back and forth forever.
_TO_REVIEW = (
    "t.state = 'needs_review' AND t.cause IS NULL AND t.worker_id <> ?"
    " AND (t.attempt < t.max_attempts OR t.attempt = 1)"
    " AND NOT EXISTS (SELECT 1 FROM review_holds h WHERE h.task_id = t.id AND h.attempt = t.attempt"
    f" AND (h.until > ? OR h.tries >= {MOST_REVIEW_TRIES}))"
)


def next_for(call: Call, roster: Roster, agent: AgentRow) -> dict[str, Any]:
    """Returns the agent's next work. Reviews come first, since other tasks may wait for them."""
    declared = roster.agents[agent.name]
    harnesses = assignments.harnesses_of(roster, declared)
    for reviews, lock in ((True, _lock_review), (False, _lock_task)):
        apt = {name: one for name, one in harnesses.items() if one.reviews == reviews}
        if apt and (task := lock(call, agent, *_fitting(call, declared.capabilities, apt))):
            return _start(call, roster, agent, task, apt)
    return {}


def _start(
    call: Call, roster: Roster, agent: AgentRow, task: Task, harnesses: Mapping[str, Harness]
) -> dict[str, Any]:
    """Claims the task or review if budgets allow. They are summed late, as most calls find none."""
    uses = [use for use in costs.budgets(call, roster, [agent]) if use.state != "ok"]
    notice: dict[str, Any] = {"notice": " ".join(use.text for use in uses) or None}
    if any(use.state == "stopped" for use in uses):
        return notice
    if task.state is State.OPEN:
        attempts.claim(task, act_of(call), roster.timing.lease_seconds)
        dependencies.save_and_propagate(call.db, task, call.at)
    elif not _hold(call, agent, task, roster.timing.lease_seconds):
        return notice
    needs = (None, *names_in(task.capabilities))
    return notice | {
        "task": fields_of(as_target(call, task), call.at),
        "lease": task.lease,
        "harness": next(name for name, one in harnesses.items() if one.when in needs),
    }


def extend_hold(call: Call, agent: AgentRow, task_id: int, seconds: int) -> None:
    own = update(review_holds).filter_by(task_id=task_id, person_id=agent.person_id)
    call.db.execute(own.values(until=call.at + timedelta(seconds=seconds)))


def _fitting(
    call: Call, capabilities: tuple[str, ...], harnesses: Mapping[str, Harness]
) -> tuple[str, list[object]]:
    capable, held = covered_by("t.capabilities", as_text(capabilities))
    where, whens = f"t.team_id = ? AND {capable}", [one.when for one in harnesses.values()]
    if None in whens:
        return where, [call.team.id, *held]
    needs_one = " OR ".join(["replace(t.capabilities, ?, '') <> t.capabilities"] * len(whens))
    return f"{where} AND ({needs_one})", [call.team.id, *held, *(as_text([str(w)]) for w in whens)]


def _lock_task(call: Call, agent: AgentRow, where: str, values: list[object]) -> Task | None:
    end_lapsed(call.db, call.caller.tenant_id, call.at)
    where += " AND (t.assignee_id IS NULL OR t.assignee_id = ?)"
    return lock_next(call.db, call.caller.tenant_id, call.at, where, [*values, agent.person_id])


def _lock_review(call: Call, agent: AgentRow, where: str, values: list[object]) -> Task | None:
    values = [*values, agent.person_id, driver_time(call.db, call.at)]
    first = f"{where} AND {_TO_REVIEW} ORDER BY t.priority, t.id LIMIT 1"
    found = ledger.find(call.db, first, values, lock=True, skip_locked=True)
    for task in ledger.with_history(call.db, found):
        dependencies.load_links(call.db, task)
    return found[0] if found else None


def _hold(call: Call, agent: AgentRow, task: Task, seconds: int) -> bool:
    which = {"task_id": task.id, "attempt": task.attempt}
    before = call.db.execute(select(review_holds).filter_by(**which)).first()
    if before and before.until > call.at:  # Another reviewer took it meanwhile.
        return False
    hold = {
        "person_id": agent.person_id,
        "until": call.at + timedelta(seconds=seconds),
        "tries": before.tries + 1 if before else 1,
    }
    upsert(call.db, review_holds, list(which), [which | hold])
    return True
