"""Reports a fleet's status, and the rescues and budgets that wait for an admin."""

from dataclasses import replace
from datetime import timedelta
from typing import Any

from sqlalchemy import select

from sync_hermes.access import membership
from sync_hermes.access.call import Call, Target
from sync_hermes.access.tables import teams
from sync_hermes.api.fleet import work as api
from sync_hermes.api.fleet.roster import Roster, Timing
from sync_hermes.api.ledger.models import Cause, State
from sync_hermes.api.ledger.waiting import WaitingItem
from sync_hermes.core.named import Named
from sync_hermes.core.quoting import quoted
from sync_hermes.work.fleet import costs, rescue, rollouts, store
from sync_hermes.work.fleet.store import AgentRow
from sync_hermes.work.fleet.tables import agents, rosters
from sync_hermes.work.ledger import store as ledger
from sync_hermes.work.ledger.capabilities import as_text
from sync_hermes.work.ledger.leases import end_lapsed
from sync_hermes.work.ledger.tables import tasks
from sync_hermes.work.ledger.task import Task, task_name

_MOST_STUCK = 100
_CAUSES = {Cause.LEASE_LAPSED: "silent", Cause.TOO_SLOW: "slow", Cause.OVER_LIMIT: "over_limit"}


def get_status(call: Call, query: api.StatusQuery) -> api.FleetStatus:
    end_lapsed(call.db, call.caller.tenant_id, call.at)
    roster, everyone = store.roster_of(call.db, call.team.id), store.all_agents(call)
    page, rollout = everyone[query.offset :][: query.limit], rollouts.latest(call)
    spent = costs.spent_by(call, page)
    doing = {one.id: one for one in ledger.by_ids(call.db, [a.task_id for a in page if a.task_id])}
    return api.FleetStatus(
        team=call.team.handle,
        agents=[
            _shown(call, roster, agent, doing.get(agent.task_id or 0), spent=spent[agent.person_id])
            for agent in page
        ],
        total=len(everyone),
        stuck=_stuck(call, roster.timing),
        rollout=rollouts.shown(call, rollout) if rollout else None,
        spent=costs.spent_by_team(call),
        budgets=costs.budgets(call, roster, everyone),
    )


def _shown(
    call: Call, roster: Roster, agent: AgentRow, task: Task | None, **more: Any
) -> api.AgentStatus:
    same = ("name", "note", "seen_at", "manifest", "hermes_version", "model")
    declared = roster.agents.get(agent.name)
    return api.AgentStatus(
        **{name: getattr(agent, name) for name in same},
        machine=declared.machine if declared else None,
        health=store.condition_of(call, agent),
        task=task.name if task else None,
        progress_at=agent.progress_at if task else None,
        is_reviewing=bool(task and task.state is State.NEEDS_REVIEW),
        rescue=task_name(agent.rescue_id) if agent.is_failing and agent.rescue_id else None,
        **more,
    )


def _stuck(call: Call, timing: Timing) -> list[api.Stuck]:
    """Returns the stuck tasks that a fleet agent last held, unless they have been dismissed."""
    task, asked_by = tasks.c, call.at - timedelta(seconds=timing.input_seconds)
    found = select(task.id).where(
        task.team_id == call.team.id,
        task.worker_id.in_(select(agents.c.person_id).filter_by(team_id=call.team.id)),
        ((task.state == State.FAILED) & ~task.dismissed)
        | ((task.state == State.OPEN) & (task.cause == Cause.LEASE_LAPSED))
        | ((task.state == State.NEEDS_INPUT) & (task.changed_at <= asked_by)),
    )
    ids = call.db.scalars(found.order_by(task.changed_at.desc()).limit(_MOST_STUCK)).all()
    return [
        api.Stuck.model_validate(
            {
                "task": one.name,
                "title": one.title,
                "agent": one.worker and one.worker.handle,
                "cause": _CAUSES.get(one.cause, "failed") if one.cause else "waiting_for_input",
                "since": one.changed_at,
                "detail": one.detail,
            }
        )
        for one in ledger.with_history(call.db, ledger.by_ids(call.db, ids))
    ]


def waiting(call: Call, limit: int, offset: int) -> tuple[list[WaitingItem], int]:
    run_by_them = teams.c.id.in_(membership.teams_run_by(call.person))
    with_fleet = select(*teams.c["id", "handle"]).join(rosters).where(run_by_them).order_by("id")
    items = [
        item
        for row in call.db.execute(with_fleet).all()
        for item in _waiting_in(replace(call, target=Target(team=Named(*row))))
    ]
    return items[offset:][:limit], len(items)


def _waiting_in(call: Call) -> list[WaitingItem]:
    def item(**fields: Any) -> WaitingItem:
        return WaitingItem(team=call.team.handle, memory_writeback=None, **fields)

    rescues = select(*tasks.c["id", "title", "created_at"]).filter_by(
        team_id=call.team.id, state=State.OPEN, capabilities=as_text([rescue.CAPABILITY])
    )
    roster = store.roster_of(call.db, call.team.id)
    return [
        item(id=task_name(id_), kind="rescue", since=at, text=f"{quoted(title, 20)} is open.")
        for id_, title, at in call.db.execute(rescues.order_by("id"))
    ] + [
        item(id=use.agent or "team", kind="budget", since=costs.month_of(call.at), text=use.text)
        for use in costs.budgets(call, roster, store.all_agents(call))
        if use.state != "ok"
    ]
