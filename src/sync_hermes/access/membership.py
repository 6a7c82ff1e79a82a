"""Who belongs to which team, in which role."""

from collections.abc import Iterable

from sqlalchemy import Select, func, select, update

from sync_hermes.access.call import Call, Named
from sync_hermes.access.tables import members
from sync_hermes.api.rules import Role
from sync_hermes.core.sql import insert_missing


def role_of(call: Call, team: Named, person: Named) -> Role | None:
    role = call.db.scalar(
        select(members.c.role).where(members.c.team_id == team.id, members.c.person_id == person.id)
    )
    return Role(role) if role else None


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


def set_role(call: Call, team: Named, person: Named, role: Role) -> None:
    theirs = (members.c.team_id == team.id) & (members.c.person_id == person.id)
    call.db.execute(update(members).where(theirs).values(role=role))
