"""Handles an unhealthy or silent agent: stops the rollout, and opens exactly one rescue task.

Each replica decides from the database under the tenant's lock, so there are no duplicates.
"""

from datetime import datetime

from sqlalchemy import Connection, select

from sync_hermes.access.call import Call
from sync_hermes.access.directory import lock_tenant
from sync_hermes.access.tables import teams
from sync_hermes.api.fields import AboutTeam
from sync_hermes.api.fleet import work as api
from sync_hermes.api.fleet.rollouts import RolloutState
from sync_hermes.api.fleet.work import Condition
from sync_hermes.api.ledger.models import State
from sync_hermes.core.quoting import quoted
from sync_hermes.work.fleet import rollouts, store
from sync_hermes.work.fleet.store import AgentRow
from sync_hermes.work.fleet.tables import agents
from sync_hermes.work.ledger import jobs
from sync_hermes.work.ledger import store as ledger
from sync_hermes.work.ledger.capabilities import as_text
from sync_hermes.work.ledger.task import Act, Task

CAPABILITY = "rescue"  # Required by rescue tasks, so that no ordinary worker claims one.


def queue_watches(started: datetime, db: Connection, now: datetime) -> None:
    """Queues a watch job for each team with an overdue agent, and otherwise only reads.

    Time before the service `started` does not count, since the agent could not have checked in.
    """
    overdue = select(*teams.c["tenant_id", "id"], *agents.c["seen_at", "silent_at"])
    rows = db.execute(overdue.join_from(teams, agents).where(agents.c.silent_at <= now))
    due = {(r.tenant_id, r.id) for r in rows if now - started >= r.silent_at - r.seen_at}
    for tenant_id, team_id in sorted(due):
        before = jobs.latest(db, api.WATCH_FLEET.name, team_id)
        if before is None or before.state.is_finished:
            jobs.enqueue(db, tenant_id, api.WATCH_FLEET.name, team_id, now)


def watch_fleet(call: Call, _: AboutTeam) -> api.Watched:
    lock_tenant(call)
    overdue = select(agents.c.person_id).filter_by(team_id=call.team.id).with_for_update()
    silent = call.db.scalars(overdue.where(agents.c.silent_at <= call.at)).all()
    for person_id in silent:
        agent = store.find_agent(call, person_id)
        assert agent
        store.change(call, agent, health=Condition.SILENT.value, silent_at=None, task_id=None)
        why = f"{agent.name} has been silent since {agent.seen_at:%Y-%m-%d %H:%M:%S} UTC."
        _failed(call, agent, agent.wanted_manifest, why)
    return api.Watched(silent=len(silent))


def review_health(call: Call, agent: AgentRow) -> None:
    """Acts on the health that an agent has just reported."""
    if agent.health == Condition.UNHEALTHY:
        said = f" It says: {quoted(agent.note, 100)}" if agent.note else ""
        _failed(call, agent, agent.manifest, f"{agent.name} is unhealthy.{said}")
    elif agent.health == Condition.HEALTHY and agent.is_failing:
        store.change(call, agent, is_failing=False)


def _failed(call: Call, agent: AgentRow, manifest: str | None, why: str) -> None:
    """Opens one rescue task per rollout, however many agents it broke.

    Outside a rollout, an agent gets no second task while it stays failed or the first is
    unfinished.
    """
    rollout, rescue_id = rollouts.latest(call), agent.rescue_id
    on_it = rollout if rollout and manifest == rollout.manifest else None
    if on_it and on_it.state in (RolloutState.CANARY, RolloutState.SPREADING):
        title = f"Rescue: the rollout of {on_it.manifest[:12]} failed on {agent.name}"
        rescue_id = _open(call, title, f"{why} The rollout was stopped and rolled back.")
        rollouts.roll_back(call, on_it, why)
        rollouts.change(call, on_it, rescue_id=rescue_id)
    elif on_it and on_it.rescue_id:
        rescue_id = on_it.rescue_id
    elif not (agent.is_failing or _is_unfinished(call, rescue_id)):
        rescue_id = _open(call, f"Rescue {agent.name}", why)
    store.change(call, agent, is_failing=True, rescue_id=rescue_id)


def _is_unfinished(call: Call, task_id: int | None) -> bool:
    found = ledger.by_ids(call.db, [task_id] if task_id else [])
    return any(not task.state.is_finished for task in found)


def _open(call: Call, title: str, why: str) -> int:
    task = Task(
        tenant_id=call.caller.tenant_id,
        team=call.team,
        title=title,
        description=f"{why} `sync-hermes fleet status` shows how it stands now.",
        priority=0,
        capabilities=as_text([CAPABILITY]),
        created_at=call.at,
        changed_at=call.at,
    )
    task.put(State.OPEN, "created", Act(None, call.at), "", None)
    ledger.insert(call.db, task)
    return task.id
