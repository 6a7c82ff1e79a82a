"""Handles an executor's regular check-in: records its report, and replies with its next work."""

from datetime import timedelta

from sync_hermes.access.call import Call
from sync_hermes.access.directory import lock_tenant
from sync_hermes.api.fleet import work as api
from sync_hermes.api.fleet.rollouts import RolloutState
from sync_hermes.api.fleet.roster import Roster
from sync_hermes.core.text import listed
from sync_hermes.standalone.shared.secrets.redaction import without_keys
from sync_hermes.work.fleet import assignments, costs, next_work, rescue, rollouts, store
from sync_hermes.work.fleet.store import AgentRow
from sync_hermes.work.ledger.visibility import find_visible

_AS_REPORTED = {"health", "revision", "manifest", "hermes_version", "model"}


def check_in(call: Call, report: api.CheckIn) -> api.Orders:
    agent, roster = store.own_agent(call)
    # Most check-ins cannot conflict with another agent's, so they skip the tenant's lock.
    is_spreading = agent.rollout_state == RolloutState.SPREADING
    if needs_lock := bool(is_spreading or report.health == "unhealthy" or agent.is_failing):
        lock_tenant(call)
        agent, roster = store.own_agent(call)
    _record_report(call, agent, roster, report)
    if needs_lock:
        agent, _ = store.own_agent(call)
        rescue.review_health(call, agent)
        rollouts.spread_to(call, agent)
        agent, _ = store.own_agent(call)

    revision = assignments.revision(agent.digest, agent.wanted_manifest)
    if not (report.wants_work and report.health == "healthy" and report.revision == revision):
        return api.Orders(revision=revision)
    return api.Orders.model_validate(
        {"revision": revision, **next_work.next_for(call, roster, agent)}
    )


def _record_report(call: Call, agent: AgentRow, roster: Roster, report: api.CheckIn) -> None:
    run, timing, task_id = report.run, roster.timing, None
    if run and run.task:
        task = find_visible(call, run.task, lock=False)
        task_id = task.id if task.team == call.team else None
    if run:
        costs.note_run(call, agent, run, task_id)
    is_at_work = run is not None and not run.has_ended
    if task_id and is_at_work:
        next_work.extend_hold(call, agent, task_id, timing.lease_seconds)
    expected = report.health != "stopped"
    store.change(
        call,
        agent,
        **report.model_dump(mode="json", include=_AS_REPORTED),
        locked_skills=listed(report.locked_skills) if report.locked_skills else "",
        note=without_keys(report.note),
        task_id=task_id if is_at_work else None,
        progress_at=run and call.at - timedelta(seconds=min(run.quiet_seconds, 10**8)),
        seen_at=call.at,
        silent_at=call.at + timedelta(seconds=timing.silent_seconds) if expected else None,
    )
