"""A team's roster, and its agents as they last reported."""

from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from sync_hermes.access.call import Call
from sync_hermes.api.fleet.roster import Roster
from sync_hermes.api.fleet.work import Condition
from sync_hermes.core.errors import NotFound
from sync_hermes.core.sql import driver_time, run_on_driver, time_from_driver, write_on_driver
from sync_hermes.work.fleet.tables import rosters


class AgentRow(NamedTuple):
    person_id: int
    name: str
    digest: str
    wanted_manifest: str | None
    health: str
    note: str | None
    revision: str | None
    manifest: str | None
    hermes_version: str | None
    model: str | None
    locked_skills: str
    task_id: int | None
    progress_at: datetime | None
    seen_at: datetime | None
    silent_at: datetime | None
    is_failing: bool
    rescue_id: int | None
    # These two describe the agent's team.
    roster_digest: str
    rollout_state: str | None


_TIMES = ("progress_at", "seen_at", "silent_at")
_SELECT = (
    f"SELECT {', '.join(f'a.{name}' for name in AgentRow._fields[:-2])}, r.digest,"
    " (SELECT state FROM rollouts WHERE team_id = a.team_id ORDER BY id DESC LIMIT 1)"
    " FROM fleet_agents a JOIN rosters r ON r.team_id = a.team_id WHERE a.team_id = ?"
)

_MOST_PARSED = 64
# Parsed rosters by digest, so never stale. Each check-in needs one.
_parsed: dict[str, Roster] = {}


def roster_of(db: Connection, team_id: int, digest: str | None = None) -> Roster:
    """Returns the team's roster, or an empty one."""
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
    return next(iter(_agents(call, "AND a.person_id = ?", person_id)), None)


def own_agent(call: Call) -> tuple[AgentRow, Roster]:
    assert call.caller.person
    if agent := find_agent(call, call.caller.person.id):
        roster = roster_of(call.db, call.team.id, agent.roster_digest)
        if agent.name in roster.agents:  # False if the roster was replaced between the two reads.
            return agent, roster
    raise NotFound(
        f"{call.caller.person.handle} is not on the roster of {call.team.handle}. An admin adds "
        "it there, and runs `sync-hermes fleet apply`."
    )


def all_agents(call: Call) -> list[AgentRow]:
    return _agents(call, "ORDER BY a.name")


def change(call: Call, agent: AgentRow, **values: object) -> None:
    columns = ", ".join(f"{name} = ?" for name in values)
    stored = (
        driver_time(call.db, it) if isinstance(it, datetime) else it for it in values.values()
    )
    that = f"UPDATE fleet_agents SET {columns} WHERE team_id = ? AND person_id = ?"
    write_on_driver(call.db, [(that, [*stored, call.team.id, agent.person_id])])


def _agents(call: Call, rest: str, *values: object) -> list[AgentRow]:
    """Bypasses SQLAlchemy, as `change` does: a large fleet checks in a hundred times a second."""
    found = map(
        AgentRow._make, run_on_driver(call.db, f"{_SELECT} {rest}", [call.team.id, *values])
    )
    return [one._replace(**_times_of(one)) for one in found]


def _times_of(agent: AgentRow) -> dict[str, Any]:
    return {name: time_from_driver(it) for name in _TIMES if (it := getattr(agent, name))}


def condition_of(call: Call, agent: AgentRow) -> Condition:
    """Returns an agent's health. An overdue agent is silent even before the watch job has run."""
    is_overdue = agent.silent_at and agent.silent_at <= call.at
    return Condition.SILENT if is_overdue else Condition(agent.health)
