"""Rolls a manifest out to a canary, then to each agent as it checks in. Needs the tenant lock."""

from typing import Any

from sqlalchemy import Row, insert, select, update

from sync_hermes.access.call import Call
from sync_hermes.access.directory import lock_tenant
from sync_hermes.api.fields import AboutTeam
from sync_hermes.api.fleet import rollouts as api
from sync_hermes.api.fleet.rollouts import RolloutState as State
from sync_hermes.api.fleet.work import Condition
from sync_hermes.core.errors import Conflict, NotFound
from sync_hermes.core.text import fold
from sync_hermes.work.fleet import assignments, manifests, store
from sync_hermes.work.fleet.store import AgentRow
from sync_hermes.work.fleet.tables import agents, rollouts
from sync_hermes.work.ledger.task import task_name

RolloutRow = Row[*tuple[Any, ...]]


def latest(call: Call) -> RolloutRow | None:
    newest = select(rollouts).filter_by(team_id=call.team.id).order_by(rollouts.c.id.desc())
    return call.db.execute(newest.limit(1)).first()


def under_way(call: Call) -> RolloutRow | None:
    rollout = latest(call)
    return rollout if rollout and rollout.state in (State.CANARY, State.SPREADING) else None


def stable_manifest(call: Call) -> str | None:
    if not (rollout := latest(call)):
        return None
    found: str | None = rollout.manifest if rollout.state == State.COMPLETED else rollout.previous
    return found


def start_rollout(call: Call, new: api.NewRollout) -> api.Rollout:
    lock_tenant(call)
    manifest, previous = manifests.find(call, new.sha256).sha256, stable_manifest(call)
    if under_way(call):
        raise Conflict("A rollout is under way. Promote it, or roll it back.")
    if manifest == previous:
        raise Conflict("That is the fleet's manifest already.")
    canary = _agent_named(call, new.canary)
    if (condition := store.condition_of(call, canary)) in (Condition.SILENT, Condition.DRAINING):
        raise Conflict(f"{canary.name} is {condition}, and could not try it. Name another canary.")
    row = {
        "team_id": call.team.id,
        "manifest": manifest,
        "previous": previous,
        "canary": canary.name,
        "needs_evaluation": new.needs_evaluation,
        "state": State.CANARY.value,
        "paused": False,
        "changed_at": call.at,
    }
    call.db.execute(insert(rollouts).values(row))
    store.change(call, canary, wanted_manifest=manifest)
    return _now(call)


def promote_rollout(call: Call, _: AboutTeam) -> api.Rollout:
    rollout = _locked(call, State.CANARY)
    if rollout.paused:
        raise Conflict("It is paused. Resume it first.")
    canary, passed = (
        _agent_named(call, rollout.canary),
        manifests.find(call, rollout.manifest).passed,
    )
    if not _runs(call, canary, rollout.manifest):
        raise Conflict(f"{canary.name} has not reported good health on that exact manifest.")
    if canary.locked_skills:
        kept = canary.locked_skills
        raise Conflict(f"A lock keeps {kept} as it was on {canary.name}, so this was not tried.")
    if passed is False or (rollout.needs_evaluation and not passed):
        raise Conflict("That manifest has passed no evaluation. See `fleet manifest evaluate`.")
    change(call, rollout, state=State.SPREADING.value)
    spread_to(call, canary)
    return _now(call)


def pause_rollout(call: Call, pause: api.Pause) -> api.Rollout:
    change(call, _locked(call, State.CANARY, State.SPREADING), paused=pause.paused)
    return _now(call)


def roll_back_rollout(call: Call, _: AboutTeam) -> api.Rollout:
    rollout = _locked(call, State.CANARY, State.SPREADING, State.COMPLETED)
    roll_back(call, rollout, "An admin rolled it back.")
    return _now(call)


def roll_back(call: Call, rollout: RolloutRow, why: str) -> None:
    change(call, rollout, state=State.ROLLED_BACK.value, paused=False, why=why)
    _send_to_all(call, rollout.previous)


def spread_to(call: Call, agent: AgentRow) -> None:
    """Gives the rollout's manifest to an agent, and completes it once all healthy agents run it.

    The others get the manifest when they return.
    """
    rollout = under_way(call)
    if not rollout or rollout.state != State.SPREADING or rollout.paused:
        return
    # Skip a busy agent, whose update could not be paused later, and a failing one, whose failure
    # would be blamed on the manifest.
    if not (agent.task_id or agent.is_failing):
        store.change(call, agent, wanted_manifest=rollout.manifest)
    at_work = (
        a for a in store.all_agents(call) if store.condition_of(call, a) is Condition.HEALTHY
    )
    if all(_runs(call, one, rollout.manifest) for one in at_work):
        change(call, rollout, state=State.COMPLETED.value)
        _send_to_all(call, rollout.manifest)


def change(call: Call, rollout: RolloutRow, **values: object) -> None:
    that = update(rollouts).filter_by(id=rollout.id)
    call.db.execute(that.values(changed_at=call.at, **values))


def shown(call: Call, rollout: RolloutRow) -> api.Rollout:
    derived = {
        "rescue": rollout.rescue_id and task_name(rollout.rescue_id),
        "running_it": sum(_runs(call, one, rollout.manifest) for one in store.all_agents(call)),
    }
    known = {**rollout._mapping, **derived}
    return api.Rollout(**{name: known[name] for name in api.Rollout.model_fields})


def _runs(call: Call, agent: AgentRow, manifest: str) -> bool:
    is_current = agent.revision == assignments.revision(agent.digest, manifest)
    is_well = store.condition_of(call, agent) is Condition.HEALTHY
    return bool(is_well and is_current and agent.manifest == manifest)


def _send_to_all(call: Call, manifest: str | None) -> None:
    call.db.execute(update(agents).filter_by(team_id=call.team.id).values(wanted_manifest=manifest))


def _agent_named(call: Call, name: str) -> AgentRow:
    for agent in store.all_agents(call):
        if fold(agent.name) == fold(name):
            return agent
    raise NotFound(f"{name} is not on the roster.")


def _locked(call: Call, *states: State) -> RolloutRow:
    lock_tenant(call)
    if not (rollout := latest(call)):
        raise Conflict("There is no rollout. Begin one with `fleet rollout start`.")
    if rollout.state not in states:
        raise Conflict(f"The latest rollout is {rollout.state.replace('_', ' ')}.")
    return rollout


def _now(call: Call) -> api.Rollout:
    rollout = latest(call)
    assert rollout
    call.target.object_id = rollout.manifest
    return shown(call, rollout)
