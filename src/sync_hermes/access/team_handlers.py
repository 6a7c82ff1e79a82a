"""Handlers that list teams and manage their members."""

from sqlalchemy import exists, func, select, true

from sync_hermes.access import directory, handle_trust, membership
from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.permissions import authorize_or_create_team, authorize_team
from sync_hermes.access.private_teams import private_teams
from sync_hermes.access.tables import grants, members, people, teams
from sync_hermes.api import access as api
from sync_hermes.api.access_rules import Role
from sync_hermes.api.fields import Page
from sync_hermes.core.errors import Conflict, Forbidden, NotFound
from sync_hermes.core.named import Named
from sync_hermes.core.sql import page_of


def handlers() -> list[Handler]:
    return [
        handles(api.ADD_MEMBER, add_member),
        handles(api.REMOVE_MEMBER, remove_member),
        handles(api.LIST_MEMBERS, list_members),
        handles(api.LIST_TEAMS, list_teams),
    ]


def add_member(call: Call, new: api.NewMember) -> api.Member:
    own_role = authorize_or_create_team(call, new.team, api.ADD_MEMBER.rule.role)
    [person] = directory.ensure_people(call, [new.person]).values()
    call.target.person = person
    handle_trust.require_trusted(call, [person], same_person=new.same_person)
    membership.enrol(call, call.team, [person])
    present = membership.role_of(call, call.team, person) or Role.MEMBER
    role = new.role or present
    if role is not present:
        _check_owners(call, own_role, person, present, role)
        membership.set_role(call, call.team, person, role)
    return api.Member(team=call.team.handle, person=person.handle, role=role)


def remove_member(call: Call, named: api.Membership) -> api.Member:
    directory.lock_tenant(call)
    person = directory.find_person(call, named.person)
    leaves = person is not None and person == call.caller.person
    own_role = authorize_team(call, named.team, Role.MEMBER if leaves else Role.ADMIN)
    role = person and membership.role_of(call, call.team, person)
    if not (person and role):
        raise NotFound(f"'{named.person}' is no member of {call.team.handle}.")
    call.target.person = person
    _check_owners(call, own_role, person, role, None)
    membership.remove(call, call.team, person)
    return api.Member(team=call.team.handle, person=person.handle, role=role)


def _check_owners(call: Call, own: Role, person: Named, present: Role, new: Role | None) -> None:
    if Role.OWNER in (present, new) and own is not Role.OWNER:
        raise Forbidden("Only an owner makes or unmakes an owner.")
    if present is Role.OWNER and membership.count_owners(call, call.team) == 1:
        raise Conflict(f"{person.handle} is the team's last owner. Make another owner first.")


def list_members(call: Call, query: api.MemberQuery) -> api.Members:
    listed = (
        select(people.c.handle.label("person"), members.c.role)
        .join_from(members, people)
        .where(members.c.team_id == call.team.id)
        .order_by(people.c.folded)
    )
    rows, total = page_of(call.db, listed, query.limit, query.offset)
    found = [api.Member(team=call.team.handle, **row) for row in rows]
    return api.Members(members=found, total=total)


def list_teams(call: Call, page: Page) -> api.Teams:
    person = call.caller.person
    own = members.alias()
    size = select(func.count()).where(members.c.team_id == teams.c.id).scalar_subquery()
    is_own = (own.c.team_id == teams.c.id) & (own.c.person_id == (person and person.id))
    granted = exists().where(
        membership.grant_in_force(call, teams.c.id), grants.c.person_id == (person and person.id)
    )
    listed = (
        select(teams.c.handle.label("team"), size.label("members"), own.c.role)
        .add_columns(teams.c.views_closed.label("closed"))
        .outerjoin_from(teams, own, is_own)
        .where(teams.c.tenant_id == call.caller.tenant_id)
        .where(teams.c.id.not_in(select(private_teams.c.team_id)))
        .where(own.c.role.is_not(None) | granted if person else true())
        .order_by(teams.c.folded)
    )
    rows, total = page_of(call.db, listed, page.limit, page.offset)
    return api.Teams(teams=[api.TeamSummary(**row) for row in rows], total=total)
