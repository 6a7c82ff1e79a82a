"""A team's roster, and its agents as they last reported."""

from typing import Any

from sqlalchemy import Connection, Row, select, update

from sync_hermes.access.call import Call
from sync_hermes.api.fleet.roster import Roster
from sync_hermes.api.fleet.work import Condition
from sync_hermes.core.errors import NotFound
from sync_hermes.fleet.tables import agents, rosters

AgentRow = Row[*tuple[Any, ...]]

_MOST_PARSED = 64
_parsed: dict[str, Roster] = {}  # By digest, so it cannot be stale. Each check-in needs one.


def roster_of(db: Connection, team_id: int, digest: str | None = None) -> Roster:
    """An empty one for a team that has none."""
    digest = digest or db.scalar(select(rosters.c.digest).filter_by(team_id=team_id))
    if digest is None:
        return Roster()
    if (roster := _parsed.get(digest)) is None:
        row = db.execute(select(rosters).filter_by(team_id=team_id)).one()
        if len(_parsed) >= _MOST_PARSED:
            _parsed.clear()
        roster = _parsed[row.digest] = Roster.model_validate_json(row.roster)
    return roster


def find_agent(call: Call, person_id: int) -> AgentRow | None:
    with_roster = select(agents, rosters.c.digest.label("roster_digest")).where(
        rosters.c.team_id == agents.c.team_id,
        agents.c.team_id == call.team.id,
        agents.c.person_id == person_id,
    )
    return call.db.execute(with_roster).first()


def own_agent(call: Call) -> tuple[AgentRow, Roster]:
    assert call.caller.person
    if agent := find_agent(call, call.caller.person.id):
        roster = roster_of(call.db, call.team.id, agent.roster_digest)
        if agent.name in roster.agents:  # Else it was replaced just now.
            return agent, roster
    raise NotFound(
        f"{call.caller.person.handle} is not on the roster of {call.team.handle}. An admin adds "
        "it there, and runs `sync-hermes fleet apply`."
    )


def all_agents(call: Call) -> list[AgentRow]:
    listed = select(agents).filter_by(team_id=call.team.id).order_by(agents.c.name)
    return list(call.db.execute(listed))


def change(call: Call, agent: AgentRow, **values: object) -> None:
    that = update(agents).filter_by(team_id=agent.team_id, person_id=agent.person_id)
    call.db.execute(that.values(values))


def condition_of(call: Call, agent: AgentRow) -> Condition:
    """Silence shows as soon as it is due, whether or not a watcher has come by."""
    is_overdue = agent.silent_at and agent.silent_at <= call.at
    return Condition.SILENT if is_overdue else Condition(agent.health)
