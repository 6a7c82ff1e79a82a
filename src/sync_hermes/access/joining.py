"""What the holder of an invite may do: read it, and accept it once."""

from datetime import timedelta

from sqlalchemy import delete

from sync_hermes.access import directory, membership, open_invites, orchestrators, sign_ins
from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.claiming import check_claim
from sync_hermes.access.key_operations import create_key
from sync_hermes.access.keys import Credential
from sync_hermes.access.rate_limit import forget
from sync_hermes.access.tables import invites
from sync_hermes.api import invites as api
from sync_hermes.api.access import NewKey
from sync_hermes.api.fields import Input
from sync_hermes.api.sign_ins import SIGN_IN_PATH, StartedSession
from sync_hermes.core.errors import Unauthenticated
from sync_hermes.core.named import Named, named
from sync_hermes.core.urls import service_url

# Over a weekend: whoever misses it needs the operator, since no second invite can claim them.
CONSOLE_LINK_LASTS = timedelta(days=3)


def handlers() -> list[Handler]:
    return [
        handles(api.GET_INVITE, get_invite),
        handles(api.ACCEPT_INVITE, accept_invite),
        handles(api.SIGN_IN_BY_INVITE, sign_in_by_invite),
    ]


def get_invite(call: Call, _: Input) -> api.OwnInvite:
    orchestrator = orchestrators.address_for(call.db, call.caller)
    return api.OwnInvite(**dict(_checked(call)), orchestrator=orchestrator)


def accept_invite(call: Call, acceptance: api.Acceptance) -> api.Joined:
    base = service_url(acceptance.url)
    invite = _spend(call)
    # The link stems from no key, so revoking the agent's leaves the person signed in.
    link = sign_ins.issue(call, Credential.LINK, CONSOLE_LINK_LASTS)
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
    _spend(call)
    return sign_ins.issue(call, Credential.SESSION, sign_ins.SESSION_LASTS)


def _spend(call: Call) -> api.Invite:
    directory.lock_tenant(call)  # Of two who were admitted with one link, the second finds none.
    invite = _checked(call)
    # Their invites to other teams go too, since nothing can claim them from now on.
    call.db.execute(delete(invites).filter_by(person_id=call.person.id))
    forget(call.db, [call.caller.key_id])
    membership.enrol(call, call.team, [call.person])
    membership.set_role(call, call.team, call.person, invite.role)
    return invite


def _checked(call: Call) -> api.Invite:
    """The caller's invite, if its inviter could still make it."""
    own = open_invites.listed(call.at).where(invites.c.id == call.caller.key_id)
    found = call.db.execute(own).mappings().first()
    if found is None:
        raise Unauthenticated(open_invites.SPENT_INVITE)
    call.target.team = Named(found["team_id"], found["team"])
    check_claim(call, call.person, named(found["inviter_id"], found["invited_by"]))
    return api.Invite(**open_invites.shown(found))
