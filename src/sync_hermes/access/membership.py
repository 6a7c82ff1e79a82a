"""Team membership, roles and read grants."""

from collections.abc import Collection, Iterable

from sqlalchemy import (
    ColumnElement,
    CompoundSelect,
    Select,
    delete,
    exists,
    func,
    or_,
    select,
    update,
)

from sync_hermes.access.call import Call
from sync_hermes.access.private_teams import check_shared, private_team_owner, private_teams_of
from sync_hermes.access.tables import former_members, grants, invites, members, people, teams
from sync_hermes.api.access_rules import Role
from sync_hermes.core.named import Named
from sync_hermes.core.sql import chunks, insert_missing, run_on_driver
from sync_hermes.core.text import fold


def role_of(call: Call, team: Named, person: Named) -> Role | None:
    role = call.db.scalar(
        select(members.c.role).where(members.c.team_id == team.id, members.c.person_id == person.id)
    )
    return Role(role) if role else None


def team_and_role(call: Call, handle: str) -> tuple[Named | None, Role | None]:
    """Returns the team with that handle, and the caller's role in it.

    The operator counts as owner.
    """
    person = call.caller.person
    rows = run_on_driver(
        call.db,
        "SELECT id, handle, coalesce("
        " (SELECT role FROM members WHERE team_id = teams.id AND person_id = ?),"
        " (SELECT 'member' FROM private_teams WHERE team_id = teams.id AND person_id = ?))"
        " FROM teams WHERE tenant_id = ? AND folded = ?",
        [*[person.id if person else 0] * 2, call.caller.tenant_id, fold(handle)],
    )
    if not rows:
        return None, None
    team_id, spelt, role = rows[0]
    return Named(team_id, spelt), (role and Role(role)) if person else Role.OWNER


def teams_of(person: Named) -> Select[int]:
    own = members.alias()
    return select(own.c.team_id).where(own.c.person_id == person.id)


def teams_with_private(person: Named) -> CompoundSelect[int]:
    return teams_of(person).union(private_teams_of(person))


def teams_run_by(person: Named) -> Select[int]:
    run = members.alias()
    return select(run.c.team_id).where(
        run.c.person_id == person.id, run.c.role.in_([Role.ADMIN, Role.OWNER])
    )


def members_by_handle(call: Call) -> dict[str, Named]:
    """Returns the members of the call's team, keyed by folded handle."""
    listed = (
        select(*people.c["folded", "id", "handle"]).join(members).filter_by(team_id=call.team.id)
    )
    return {row.folded: Named(row.id, row.handle) for row in call.db.execute(listed)}


def former_members_by_handle(call: Call) -> dict[str, Named]:
    """Returns those who have left the call's team, keyed by folded handle."""
    gone = select(former_members.c.person_id).filter_by(team_id=call.team.id)
    # A merge can join a former member with a present one.
    present = select(members.c.person_id).filter_by(team_id=call.team.id)
    listed = select(*people.c["folded", "id", "handle"]).where(
        people.c.id.in_(gone.except_(present))
    )
    return {row.folded: Named(row.id, row.handle) for row in call.db.execute(listed)}


def present_or_former(call: Call, among: Collection[str] | None) -> dict[str, str]:
    """Maps the folded handles of those who are or were in the call's team to their handles.

    With `among`, only those folded handles are looked up, which is quicker in a large team.
    """
    in_team = (
        exists().where(table.c.team_id == call.team.id, table.c.person_id == people.c.id)
        for table in (members, former_members)
    )
    listed = select(people.c.folded, people.c.handle).filter_by(tenant_id=call.caller.tenant_id)
    listed = listed.where(or_(*in_team))
    parts = (
        [listed] if among is None else [listed.where(people.c.folded.in_(p)) for p in chunks(among)]
    )
    return {folded: handle for part in parts for folded, handle in call.db.execute(part)}


def grant_in_force(call: Call, team_id: int | ColumnElement[int]) -> ColumnElement[bool]:
    unexpired = grants.c.expires_at.is_(None) | (grants.c.expires_at > call.at)
    return (grants.c.team_id == team_id) & unexpired


def is_grantee(call: Call, team: Named) -> bool:
    """Whether the caller has a read grant."""
    own = call.caller.person
    granted = select(grants.c.person_id).where(grant_in_force(call, team.id))
    return bool(own and call.db.scalar(granted.where(grants.c.person_id == own.id)))


def invalidate_views(call: Call, team_ids: Collection[int] | Select[int]) -> None:
    """Marks the computed views of these teams as stale. The caller must hold the tenant's lock."""
    revised = update(teams).where(teams.c.id.in_(team_ids))
    call.db.execute(revised.values(revision=teams.c.revision + 1))


def count_owners(call: Call, team: Named) -> int:
    owners = select(func.count()).where(members.c.team_id == team.id, members.c.role == Role.OWNER)
    return call.db.execute(owners).scalar_one()


def enrol(call: Call, team: Named, joining: Iterable[Named], role: Role = Role.MEMBER) -> None:
    """Adds people to the team. Those who are already members keep their role."""
    if owner := private_team_owner(call, team):
        if role is Role.MEMBER and all(person.id == owner for person in joining):
            return
        check_shared(call, team)
    new = {"team_id": team.id, "role": role, "joined_at": call.at}
    size = select(func.count()).where(members.c.team_id == team.id)
    before = call.db.scalar(size)
    insert_missing(call.db, members, [{**new, "person_id": person.id} for person in joining])
    # Members' read grants go too, since they would otherwise outlast a removal from the team.
    enrolled = select(members.c.person_id).filter_by(team_id=team.id)
    for table in (former_members, grants):
        ours = delete(table).filter_by(team_id=team.id)
        call.db.execute(ours.where(table.c.person_id.in_(enrolled)))
    if call.db.scalar(size) != before:  # A large team's views take seconds to compute again.
        invalidate_views(call, [team.id])


def remove(call: Call, team: Named, person: Named) -> None:
    call.db.execute(delete(members).filter_by(team_id=team.id, person_id=person.id))
    insert_missing(call.db, former_members, [{"team_id": team.id, "person_id": person.id}])
    _end_invite(call, team, person)
    invalidate_views(call, [team.id])


def set_role(call: Call, team: Named, person: Named, role: Role) -> None:
    theirs = (members.c.team_id == team.id) & (members.c.person_id == person.id)
    call.db.execute(update(members).where(theirs).values(role=role))
    _end_invite(call, team, person)


def _end_invite(call: Call, team: Named, person: Named) -> None:
    """Deletes the person's open invite, since accepting it would undo an admin's change."""
    call.db.execute(delete(invites).filter_by(team_id=team.id, person_id=person.id))
