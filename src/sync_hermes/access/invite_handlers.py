"""Handlers for invites. An admin creates, lists and withdraws them, and the invitee accepts one."""

import secrets
from datetime import timedelta

from sqlalchemy import RowMapping, delete, func, insert, select

from sync_hermes.access import (
    directory,
    handle_trust,
    membership,
    open_invites,
    orchestrators,
    sign_ins,
)
from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.invite_claims import check_claim
from sync_hermes.access.key_handlers import create_key
from sync_hermes.access.keys import CredentialKind, digest_of
from sync_hermes.access.permissions import authorize_or_create_team, authorize_team
from sync_hermes.access.rate_limit import delete_buckets
from sync_hermes.access.tables import invites
from sync_hermes.api import invites as api
from sync_hermes.api.access import MemberQuery, Membership, NewKey
from sync_hermes.api.access_rules import Role
from sync_hermes.api.fields import Input
from sync_hermes.api.sign_ins import SIGN_IN_PATH, StartedSession
from sync_hermes.core.errors import Conflict, Forbidden, NotFound, Unauthenticated
from sync_hermes.core.named import Named, named
from sync_hermes.core.sql import page_of
from sync_hermes.core.urls import service_url

MOST_OPEN = 5_000  # In one team.
# Long enough for a weekend. Someone who misses it needs the operator, since no second invite can
# claim their handle.
CONSOLE_LINK_LASTS = timedelta(days=3)


def handlers() -> list[Handler]:
    return [
        handles(api.CREATE_INVITE, create_invite),
        handles(api.LIST_INVITES, list_invites),
        handles(api.WITHDRAW_INVITE, withdraw_invite),
        handles(api.GET_INVITE, get_invite),
        handles(api.ACCEPT_INVITE, accept_invite),
        handles(api.SIGN_IN_BY_INVITE, sign_in_by_invite),
    ]


def create_invite(call: Call, new: api.NewInvite) -> api.IssuedInvite:
    base, inviter = service_url(new.url), call.caller.person
    directory.lock_tenant(call)
    # Check before creating anything, so that a refusal's audit row names only what exists.
    known = call.target.person = directory.find_person(call, new.person)
    if known:
        check_claim(call, known, inviter)
    is_new_team = directory.find_team(call, new.team) is None
    _check_rank(authorize_or_create_team(call, new.team, Role.ADMIN), new.role)
    _drop_stale_invites(call, known)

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
            key_id=sign_ins.source_key_id(call),
            expires_at=call.at + timedelta(days=new.days),
        )
    )
    return api.IssuedInvite(
        **open_invites.invite_fields(_find(call, new.person)),
        url=f"{base}{api.JOIN_PATH}/{token}",
        is_new_person=known is None,
        is_new_team=is_new_team,
    )


def list_invites(call: Call, query: MemberQuery) -> api.Invites:
    listed = open_invites.select_open(call.at).where(invites.c.team_id == call.team.id)
    rows, total = page_of(call.db, listed, query.limit, query.offset)
    return api.Invites(
        invites=[api.Invite(**open_invites.invite_fields(row)) for row in rows], total=total
    )


def withdraw_invite(call: Call, named: Membership) -> api.Invite:
    directory.lock_tenant(call)
    own_role = authorize_team(call, named.team, Role.ADMIN)
    found = _find(call, named.person)
    _check_rank(own_role, Role(found["given_role"]))
    call.db.execute(delete(invites).filter_by(id=found["id"]))
    return api.Invite(**open_invites.invite_fields(found))


def _check_rank(own: Role, given: Role) -> None:
    if not own.covers(given):
        raise Forbidden("Only an owner invites an owner, or withdraws that invite.")


def _drop_stale_invites(call: Call, person: Named | None) -> None:
    """Deletes the person's earlier invite and the team's ended ones. Raises if too many remain."""
    ours = invites.c.team_id == call.team.id
    is_replaced = invites.c.person_id == (person and person.id)
    call.db.execute(delete(invites).where(ours, is_replaced | ~open_invites.is_open(call.at)))
    if call.db.execute(select(func.count()).where(ours)).scalar_one() >= MOST_OPEN:
        raise Conflict(
            f"A team may have {MOST_OPEN:,} open invites. End one with `sync-hermes team uninvite`."
        )


def _find(call: Call, handle: str) -> RowMapping:
    person = directory.find_person(call, handle)
    theirs = open_invites.select_open(call.at).where(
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


def get_invite(call: Call, _: Input) -> api.OwnInvite:
    orchestrator = orchestrators.address_for(call.db, call.caller)
    return api.OwnInvite(**dict(_valid_invite(call)), orchestrator=orchestrator)


def accept_invite(call: Call, acceptance: api.Acceptance) -> api.Joined:
    base = service_url(acceptance.url)
    invite = _use_invite(call)
    # The link is not tied to the agent key, so revoking that key leaves the person signed in.
    link = sign_ins.issue(call, CredentialKind.LINK, CONSOLE_LINK_LASTS)
    key = create_key(call, NewKey(label="Made by join"))
    return api.Joined(
        person=invite.person,
        team=invite.team,
        role=invite.role,
        key_id=key.id,
        key=key.key,
        console_url=f"{base}{SIGN_IN_PATH}/{link.token}?next={api.FIRST_PAGE}",
        console_url_expires_at=link.expires_at,
    )


def sign_in_by_invite(call: Call, _: Input) -> StartedSession:
    _use_invite(call)
    return sign_ins.issue(call, CredentialKind.SESSION, sign_ins.SESSION_LASTS)


def _use_invite(call: Call) -> api.Invite:
    # If two requests use one link at once, the second then finds no invite.
    directory.lock_tenant(call)
    invite = _valid_invite(call)
    inviter_id = call.db.scalar(select(invites.c.inviter_id).filter_by(id=invite.id))
    handle_trust.set_inviter(call, call.person, inviter_id)
    # Delete their invites to other teams too: a handle with a key or session cannot be claimed.
    call.db.execute(delete(invites).filter_by(person_id=call.person.id))
    delete_buckets(call.db, [call.caller.key_id])
    membership.enrol(call, call.team, [call.person])
    membership.set_role(call, call.team, call.person, invite.role)
    return invite


def _valid_invite(call: Call) -> api.Invite:
    """Returns the caller's invite. Raises unless its inviter could still create it."""
    own = open_invites.select_open(call.at).where(invites.c.id == call.caller.key_id)
    found = call.db.execute(own).mappings().first()
    if found is None:
        raise Unauthenticated(open_invites.SPENT_INVITE)
    call.target.team = Named(found["team_id"], found["team"])
    check_claim(call, call.person, named(found["inviter_id"], found["invited_by"]))
    return api.Invite(**open_invites.invite_fields(found))
