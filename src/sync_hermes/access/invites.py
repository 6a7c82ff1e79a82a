"""Making, listing and withdrawing invites."""

import secrets
from datetime import timedelta

from sqlalchemy import RowMapping, delete, func, insert, select

from sync_hermes.access import directory, joining, open_invites, sign_ins
from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.claiming import check_claim
from sync_hermes.access.keys import digest_of
from sync_hermes.access.permissions import enter_or_found_team, enter_team
from sync_hermes.access.tables import invites
from sync_hermes.api import invites as api
from sync_hermes.api.access import MemberQuery, Membership
from sync_hermes.api.rules import Role
from sync_hermes.core.errors import Conflict, Forbidden, NotFound
from sync_hermes.core.named import Named
from sync_hermes.core.paging import page_of
from sync_hermes.core.urls import service_url

MOST_OPEN = 5_000  # In one team.


def handlers() -> list[Handler]:
    return [
        handles(api.CREATE_INVITE, create_invite),
        handles(api.LIST_INVITES, list_invites),
        handles(api.WITHDRAW_INVITE, withdraw_invite),
        *joining.handlers(),
    ]


def create_invite(call: Call, new: api.NewInvite) -> api.IssuedInvite:
    base, inviter = service_url(new.url), call.caller.person
    directory.lock_tenant(call)
    # Before anything is created, so that a refusal's audit row names only what exists.
    known = call.target.person = directory.find_person(call, new.person)
    if known:
        check_claim(call, known, inviter)
    is_new_team = directory.find_team(call, new.team) is None
    _check_rank(enter_or_found_team(call, new.team, Role.ADMIN), new.role)
    _make_room(call, known)

    [call.target.person] = directory.ensure_people(call, [new.person]).values()
    call.target.object_id = f"invite_{secrets.token_hex(6)}"
    token = api.TOKEN_PREFIX + secrets.token_hex(24)
    call.db.execute(
        insert(invites).values(
            id=call.target.object_id,
            digest=digest_of(token),
            team_id=call.team.id,
            person_id=call.person.id,
            role=new.role,
            inviter_id=inviter and inviter.id,
            key_id=sign_ins.key_behind(call),
            expires_at=call.at + timedelta(days=new.days),
        )
    )
    return api.IssuedInvite(
        **open_invites.shown(_find(call, new.person)),
        url=f"{base}{api.JOIN_PATH}/{token}",
        is_new_person=known is None,
        is_new_team=is_new_team,
    )


def list_invites(call: Call, query: MemberQuery) -> api.Invites:
    listed = open_invites.listed(call.at).where(invites.c.team_id == call.team.id)
    rows, total = page_of(call.db, listed, query.limit, query.offset)
    return api.Invites(invites=[api.Invite(**open_invites.shown(row)) for row in rows], total=total)


def withdraw_invite(call: Call, named: Membership) -> api.Invite:
    directory.lock_tenant(call)
    own_role = enter_team(call, named.team, Role.ADMIN)
    found = _find(call, named.person)
    _check_rank(own_role, Role(found["given_role"]))
    call.db.execute(delete(invites).filter_by(id=found["id"]))
    return api.Invite(**open_invites.shown(found))


def _check_rank(own: Role, given: Role) -> None:
    if not own.covers(given):
        raise Forbidden("Only an owner invites an owner, or withdraws that invite.")


def _make_room(call: Call, person: Named | None) -> None:
    """Drops the person's earlier invite, and those of the team that have ended."""
    ours = invites.c.team_id == call.team.id
    is_replaced = invites.c.person_id == (person and person.id)
    call.db.execute(delete(invites).where(ours, is_replaced | ~open_invites.is_open(call.at)))
    if call.db.execute(select(func.count()).where(ours)).scalar_one() >= MOST_OPEN:
        raise Conflict(
            f"A team may have {MOST_OPEN:,} open invites. End one with `sync-hermes team uninvite`."
        )


def _find(call: Call, handle: str) -> RowMapping:
    person = directory.find_person(call, handle)
    theirs = open_invites.listed(call.at).where(
        invites.c.team_id == call.team.id, invites.c.person_id == (person and person.id)
    )
    found = call.db.execute(theirs).mappings().first()
    if found is None:
        raise NotFound(
            f"'{handle}' has no open invite to {call.team.handle}. "
            "`sync-hermes team invites TEAM` lists them."
        )
    call.target.person, call.target.object_id = person, found["id"]
    return found
