"""Who belongs to which team, in which role."""

from collections.abc import Iterable

from sqlalchemy import Select, delete, func, select, update

from sync_hermes.access.call import Call
from sync_hermes.access.tables import members
from sync_hermes.api.rules import Role
from sync_hermes.core.named import Named
from sync_hermes.core.sql import insert_missing, run_on_driver
from sync_hermes.core.text import fold


def role_of(call: Call, team: Named, person: Named) -> Role | None:
    role = call.db.scalar(
        select(members.c.role).where(members.c.team_id == team.id, members.c.person_id == person.id)
    )
    return Role(role) if role else None


def team_and_role(call: Call, handle: str) -> tuple[Named | None, Role | None]:
    """The team of that handle, and the caller's role in it. The operator's is owner."""
    person = call.caller.person
    rows = run_on_driver(
        call.db,
        "SELECT id, handle, (SELECT role FROM members WHERE team_id = teams.id AND person_id = ?)"
        " FROM teams WHERE tenant_id = ? AND folded = ?",
        [person.id if person else 0, call.caller.tenant_id, fold(handle)],
    )
    if not rows:
        return None, None
    team_id, spelt, role = rows[0]
    return Named(team_id, spelt), (role and Role(role)) if person else Role.OWNER


def teams_of(person: Named) -> Select[int]:
    own = members.alias()
    return select(own.c.team_id).where(own.c.person_id == person.id)


def teams_run_by(person: Named) -> Select[int]:
    run = members.alias()
    return select(run.c.team_id).where(
        run.c.person_id == person.id, run.c.role.in_([Role.ADMIN, Role.OWNER])
    )


def count_owners(call: Call, team: Named) -> int:
    owners = select(func.count()).where(members.c.team_id == team.id, members.c.role == Role.OWNER)
    return call.db.execute(owners).scalar_one()


def enrol(call: Call, team: Named, people: Iterable[Named], role: Role = Role.MEMBER) -> None:
    """Those who are members already keep their role."""
    new = {"team_id": team.id, "role": role, "joined_at": call.at}
    insert_missing(call.db, members, [{**new, "person_id": person.id} for person in people])


def remove(call: Call, team: Named, person: Named) -> None:
    call.db.execute(delete(members).filter_by(team_id=team.id, person_id=person.id))


def set_role(call: Call, team: Named, person: Named, role: Role) -> None:
    theirs = (members.c.team_id == team.id) & (members.c.person_id == person.id)
    call.db.execute(update(members).where(theirs).values(role=role))
