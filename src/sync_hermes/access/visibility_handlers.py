"""Handlers for read grants, for closing a team's views, and for opting out of being named."""

from typing import Any

from sqlalchemy import Select, delete, select, update

from sync_hermes.access import directory, handle_trust, membership
from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.permissions import authorize_team
from sync_hermes.access.tables import grants, people, teams
from sync_hermes.api import visibility as api
from sync_hermes.api.access import MemberQuery, Membership
from sync_hermes.api.access_rules import Role
from sync_hermes.api.fields import AboutPerson
from sync_hermes.core.errors import Conflict, Invalid, NotFound
from sync_hermes.core.sql import page_of, upsert


def handlers() -> list[Handler]:
    return [
        handles(api.GRANT_ACCESS, grant_access),
        handles(api.REVOKE_ACCESS, revoke_access),
        handles(api.LIST_GRANTS, list_grants),
        handles(api.SET_VIEW_ACCESS, set_view_access),
        handles(api.GET_NAMING, get_naming),
        handles(api.SET_NAMING, set_naming),
    ]


def grant_access(call: Call, new: api.NewGrant) -> api.Grant:
    if new.expires_at and new.expires_at <= call.at:
        raise Invalid("expires_at is in the past. Give a later time, or none.")
    directory.lock_tenant(call)
    # Check again under the lock, in case the admin was just removed.
    authorize_team(call, new.team, Role.ADMIN)
    is_new = directory.find_person(call, new.person) is None
    [person] = directory.ensure_people(call, [new.person]).values()
    call.target.person = person
    if membership.role_of(call, call.team, person):
        raise Conflict(f"{person.handle} is a member of {call.team.handle}, and needs no grant.")
    handle_trust.require_trusted(call, [person], same_person=new.same_person)
    times = {"granted_at": call.at, "expires_at": new.expires_at}
    whose = {"team_id": call.team.id, "person_id": person.id}
    upsert(call.db, grants, list(whose), [{**whose, **times}])
    return api.Grant(team=call.team.handle, person=person.handle, is_new_person=is_new, **times)


def revoke_access(call: Call, named: Membership) -> api.Grant:
    theirs = _in_force(call).where(directory.has_handle(call, named.person))
    found = call.db.execute(theirs).mappings().first()
    person = directory.find_person(call, named.person)
    if not (found and person):
        raise NotFound(f"'{named.person}' has no grant. `sync-hermes team grants` lists them.")
    call.target.person = person
    call.db.execute(delete(grants).filter_by(team_id=call.team.id, person_id=person.id))
    return api.Grant(team=call.team.handle, **found)


def list_grants(call: Call, query: MemberQuery) -> api.Grants:
    listed = _in_force(call).order_by(people.c.folded)
    rows, total = page_of(call.db, listed, query.limit, query.offset)
    return api.Grants(grants=[api.Grant(team=call.team.handle, **row) for row in rows], total=total)


def set_view_access(call: Call, new: api.NewViewAccess) -> api.ViewAccess:
    call.db.execute(update(teams).filter_by(id=call.team.id).values(views_closed=new.closed))
    return api.ViewAccess(team=call.team.handle, closed=new.closed)


def get_naming(call: Call, _: AboutPerson) -> api.Naming:
    opted_out = call.db.scalar(select(people.c.opted_out).filter_by(id=call.person.id))
    return api.Naming(person=call.person.handle, named=not opted_out)


def set_naming(call: Call, new: api.NewNaming) -> api.Naming:
    directory.lock_tenant(call)
    call.db.execute(update(people).filter_by(id=call.person.id).values(opted_out=not new.named))
    membership.invalidate_views(call, membership.teams_of(call.person))
    return api.Naming(person=call.person.handle, named=new.named)


def _in_force(call: Call) -> Select[*tuple[Any, ...]]:
    return (
        select(people.c.handle.label("person"), *grants.c["granted_at", "expires_at"])
        .join_from(grants, people)
        .where(membership.grant_in_force(call, call.team.id))
    )
