"""Login links and console sessions. Each has the same rights as its person's human key."""

import secrets
from collections.abc import Collection
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, Connection, delete, exists, insert, select, update

from sync_hermes.access import directory
from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.keys import CredentialKind, KnownKey, digest_of
from sync_hermes.access.tables import keys, people, sign_ins
from sync_hermes.api import sign_ins as api
from sync_hermes.api.access_rules import CallerKind
from sync_hermes.api.fields import AboutPerson, Input
from sync_hermes.core.errors import Forbidden, Unauthenticated
from sync_hermes.core.named import Named
from sync_hermes.core.urls import service_url

SESSION_LASTS = timedelta(days=14)
MOST_KEPT = 20  # Links per person, and sessions per person. One more ends the oldest.

SPENT_LINK = (
    "This link has been used, or has expired. Get a new one with `sync-hermes login-link PERSON`."
)


def handlers() -> list[Handler]:
    return [
        handles(api.CREATE_LOGIN_LINK, create_login_link),
        handles(api.SIGN_IN, sign_in),
        handles(api.LIST_SESSIONS, list_sessions),
        handles(api.SIGN_OUT, sign_out),
    ]


def look_up(
    db: Connection, form: CredentialKind, digests: Collection[str], at: datetime
) -> dict[str, KnownKey]:
    found = (
        select(
            *sign_ins.c["digest", "id"], ~is_in_force(at), *people.c["tenant_id", "id", "handle"]
        )
        .join_from(sign_ins, people)
        .where(sign_ins.c.form == form, sign_ins.c.digest.in_(digests))
    )
    return {
        digest: KnownKey(id_, CallerKind.HUMAN, (), bool(has_ended), tenant_id, Named(*person))
        for digest, id_, has_ended, tenant_id, *person in db.execute(found)
    }


def has_signed_in() -> ColumnElement[bool]:
    """SQL condition on `people`: this person has ever signed in.

    This works because a person's latest session row is never deleted.
    """
    return exists().where(
        sign_ins.c.person_id == people.c.id, sign_ins.c.form == CredentialKind.SESSION
    )


def create_login_link(call: Call, new: api.NewLoginLink) -> api.LoginLink:
    base = service_url(new.url)
    link = issue(call, CredentialKind.LINK, timedelta(minutes=new.minutes))
    url = f"{base}{api.SIGN_IN_PATH}/{link.token}"
    return api.LoginLink(url=url, person=call.person.handle, expires_at=link.expires_at)


def sign_in(call: Call, _: Input) -> api.StartedSession:
    form = call.db.scalar(select(sign_ins.c.form).filter_by(id=call.caller.key_id))
    if form == CredentialKind.SESSION:
        raise Forbidden("A session cannot renew itself. Sign in with a link or a human key.")
    # If two requests use one link, only one of them changes its row.
    if form and not _end(call, sign_ins.c.id == call.caller.key_id):
        raise Unauthenticated(SPENT_LINK)
    return issue(call, CredentialKind.SESSION, SESSION_LASTS)


def list_sessions(call: Call, _: AboutPerson) -> api.Sessions:
    listed = (
        select(*sign_ins.c["id", "key_id", "created_at", "expires_at"])
        .filter_by(person_id=call.person.id, form=CredentialKind.SESSION)
        .where(is_in_force(call.at))
        .order_by(sign_ins.c.created_at.desc())
    )
    return api.Sessions(sessions=[api.Session(**row) for row in call.db.execute(listed).mappings()])


def sign_out(call: Call, named: api.SignOut) -> api.SignedOut:
    directory.lock_tenant(call)
    ended = _end(call, *[sign_ins.c.id == named.id] * bool(named.id))
    call.target.object_id = named.id if ended else None
    return api.SignedOut(person=call.person.handle, ended=ended)


def issue(call: Call, form: CredentialKind, lasts: timedelta) -> api.StartedSession:
    directory.lock_tenant(call)
    issued = api.StartedSession(
        id=f"{form}_{secrets.token_hex(6)}",
        token=f"sync_{form}_{secrets.token_hex(24)}",
        key_id=source_key_id(call),
        created_at=call.at,
        expires_at=call.at + lasts,
    )
    theirs = (sign_ins.c.person_id == call.person.id) & (sign_ins.c.form == form)
    kept = select(sign_ins.c.id).where(theirs, is_in_force(call.at))
    newest = call.db.scalars(kept.order_by(sign_ins.c.created_at.desc()).limit(MOST_KEPT - 1)).all()
    call.db.execute(delete(sign_ins).where(theirs, sign_ins.c.id.not_in(newest)))
    row = issued.model_dump(exclude={"token"}) | {"digest": digest_of(issued.token)}
    call.db.execute(insert(sign_ins).values(**row, person_id=call.person.id, form=form))
    call.target.object_id = issued.id
    return issued


def source_key_id(call: Call) -> str | None:
    """Returns the id of the caller's key, or of the key that made their link or session."""
    own = call.caller.key_id
    stem: str | None = call.db.scalar(select(sign_ins.c.key_id).filter_by(id=own))
    return stem or call.db.scalar(select(keys.c.id).filter_by(id=own))


def _end(call: Call, *which: ColumnElement[bool]) -> int:
    theirs = update(sign_ins).where(sign_ins.c.person_id == call.person.id, is_in_force(call.at))
    return call.db.execute(theirs.where(*which).values(ended_at=call.at)).rowcount


def is_in_force(at: datetime) -> ColumnElement[bool]:
    is_revoked = exists().where(keys.c.id == sign_ins.c.key_id, keys.c.revoked_at.is_not(None))
    return sign_ins.c.ended_at.is_(None) & (sign_ins.c.expires_at > at) & ~is_revoked
