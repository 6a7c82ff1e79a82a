"""Applying a roster, and finding where its agents differ from it."""

from collections.abc import Iterator
from difflib import unified_diff

from sqlalchemy import delete, select

from sync_hermes.access import directory, handle_trust, membership
from sync_hermes.access.call import Call
from sync_hermes.api.fields import AboutTeam
from sync_hermes.api.fleet import roster as api
from sync_hermes.api.fleet.work import Assignment, Condition
from sync_hermes.core.errors import Conflict, Invalid
from sync_hermes.core.ids import sha256_of_text
from sync_hermes.core.named import Named
from sync_hermes.core.sql import insert_missing, upsert
from sync_hermes.core.text import fold
from sync_hermes.work.fleet import assignments, rollouts, store
from sync_hermes.work.fleet.secrets import disallow_untrusted, refusal_of
from sync_hermes.work.fleet.store import AgentRow
from sync_hermes.work.fleet.tables import agents, rosters, secrets


def apply_roster(call: Call, new: api.NewRoster) -> api.AppliedRoster:
    directory.lock_tenant(call)
    before = store.roster_of(call.db, call.team.id)
    roster = assignments.resolved(new.roster, before, call.team.handle)
    if (under_way := rollouts.under_way(call)) and under_way.canary not in roster.agents:
        raise Conflict(f"{under_way.canary} is a rollout's canary. Finish or roll that back first.")
    diff = unified_diff(_lines(before), _lines(roster), "before", "after", lineterm="", n=0)
    applied = api.AppliedRoster(roster=roster, diff="\n".join(diff))
    people = _people_of(call, roster)
    handle_trust.require_trusted(call, people.values())
    membership.enrol(call, call.team, people.values())

    text, team = roster.model_dump_json(), {"team_id": call.team.id}
    digest = sha256_of_text(text)
    upsert(call.db, rosters, ["team_id"], [team | {"digest": digest, "roster": text}])
    staying = {person.id for person in people.values()}
    leaving = [agent for agent in store.all_agents(call) if agent.person_id not in staying]
    disallow_untrusted(call, before, leaving)
    call.db.execute(delete(agents).filter_by(**team).where(agents.c.person_id.not_in(staying)))
    unseen: dict[str, object] = {
        "wanted_manifest": rollouts.stable_manifest(call),
        "health": Condition.UNSEEN.value,
        "locked_skills": "",
        "is_failing": False,
    }
    rows = [
        {
            **team,
            "person_id": person.id,
            "name": name,
            "digest": assignments.assignment_of(roster, call.team.handle, name, None).revision,
        }
        for name, person in people.items()
    ]
    insert_missing(call.db, agents, [row | unseen for row in rows])
    known = {agent.person_id: agent for agent in store.all_agents(call)}
    for row, person in zip(rows, people.values(), strict=True):
        if (row["name"], row["digest"]) != ((agent := known[person.id]).name, agent.digest):
            store.change(call, agent, **row)
    if new.dry_run:
        call.db.rollback()
    return applied


def get_roster(call: Call, _: AboutTeam) -> api.AppliedRoster:
    return api.AppliedRoster(roster=store.roster_of(call.db, call.team.id), diff="")


def get_assignment(call: Call, _: AboutTeam) -> Assignment:
    agent, roster = store.own_agent(call)
    found = assignments.assignment_of(roster, call.team.handle, agent.name, agent.wanted_manifest)
    # Use the stored digest, since a later release might compute a different one.
    stored = assignments.revision(agent.digest, agent.wanted_manifest)
    return found.model_copy(update={"revision": stored})


def check_fleet(call: Call, _: AboutTeam) -> api.Drifts:
    roster, known = store.roster_of(call.db, call.team.id), store.all_agents(call)
    drift = [
        api.Drift(agent=agent.name, what=what)
        for agent in known
        for what in _drift_of(call, roster, agent)
    ]
    gone = roster.agents.keys() - {agent.name for agent in known}
    drift += [api.Drift(agent=name, what="It was merged or erased.") for name in sorted(gone)]
    return api.Drifts(ok=not drift, drift=drift)


def _drift_of(call: Call, roster: api.Roster, agent: AgentRow) -> Iterator[str]:
    condition = store.condition_of(call, agent)
    if not membership.role_of(call, call.team, Named(agent.person_id, agent.name)):
        yield "It is no longer a member of the team."
    if condition is Condition.UNSEEN:
        yield "It has never checked in. Run `fleet install` and `fleet work` on its machine."
    elif agent.revision != assignments.revision(agent.digest, agent.wanted_manifest):
        yield f"It is {condition}, and has not applied the present roster or manifest."
    elif condition is not Condition.HEALTHY:
        yield f"It is {condition}. {agent.note or ''}".strip()
    if agent.locked_skills:
        yield f"A lock keeps {agent.locked_skills} from the manifest's version."
    for name in sorted(assignments.secrets_of(roster, roster.agents[agent.name])):
        secret_id = call.db.scalar(select(secrets.c.id).filter_by(team_id=call.team.id, name=name))
        if refusal := refusal_of(call, agent.person_id, secret_id, name):
            yield f"It would be refused a secret. {refusal}"


def _people_of(call: Call, roster: api.Roster) -> dict[str, Named]:
    found = directory.ensure_people(call, roster.agents)
    people = {name: found[fold(name)] for name in roster.agents}
    if len(set(people.values())) < len(people):
        raise Invalid("Two agents of the roster are one person, by letter case or by an alias.")
    return people


def _lines(roster: api.Roster) -> list[str]:
    """Returns a line per setting, with its full path, so that a diff needs no context lines."""

    def flat(value: object, path: str) -> Iterator[str]:
        if isinstance(value, dict) and value:
            for name, inner in value.items():
                yield from flat(inner, f"{path}.{name}")
        elif path:
            yield f"{path[1:]}: {value}"

    return list(flat(roster.model_dump(mode="json", exclude_defaults=True), ""))
