"""Secrets, and the one-time handles by which an agent gets one."""

from collections.abc import Iterable
from datetime import timedelta
from secrets import token_hex

from sqlalchemy import delete, func, insert, select, update

from sync_hermes.access import directory, membership
from sync_hermes.access.call import Call
from sync_hermes.access.keys import digest_of
from sync_hermes.access.permissions import authorize_team
from sync_hermes.access.tables import people, teams
from sync_hermes.api.fleet import secrets as api
from sync_hermes.api.fleet.roster import Roster
from sync_hermes.core.encryption import Cipher
from sync_hermes.core.errors import Conflict, Forbidden, Invalid, NotFound, SyncError
from sync_hermes.core.sql import insert_missing, page_of, upsert
from sync_hermes.work.fleet import store
from sync_hermes.work.fleet.store import AgentRow
from sync_hermes.work.fleet.tables import allowances, handles, secrets

_LIFETIME = timedelta(seconds=api.HANDLE_SECONDS)


def put_secret(cipher: Cipher, call: Call, new: api.NewSecret) -> api.Secret:
    directory.lock_tenant(call)
    named = {"team_id": call.team.id, "name": new.name}
    if _id_of(call, new.name) is None:
        held = select(func.count()).select_from(secrets).filter_by(team_id=call.team.id)
        if new.value is None:
            raise Invalid(f"There is no secret '{new.name}' yet, so it needs a value.")
        if call.db.execute(held).scalar_one() >= api.MOST_SECRETS:
            raise Conflict(f"A team may have {api.MOST_SECRETS:,} secrets. Delete one first.")
    if new.value is not None:
        value = {"encrypted_value": cipher.encrypt(new.value), "changed_at": call.at}
        upsert(call.db, secrets, list(named), [named | value])
    secret_id = _id_of(call, new.name)
    if new.allow is not None:
        allowed = [{"secret_id": secret_id, "person_id": _member(call, one)} for one in new.allow]
        call.db.execute(delete(allowances).filter_by(secret_id=secret_id))
        insert_missing(call.db, allowances, allowed)
    return _shown(call, secret_id)


def list_secrets(call: Call, query: api.SecretQuery) -> api.Secrets:
    listed = select(secrets.c.id).filter_by(team_id=call.team.id).order_by(secrets.c.name)
    rows, total = page_of(call.db, listed, query.limit, query.offset)
    return api.Secrets(secrets=[_shown(call, row["id"]) for row in rows], total=total)


def delete_secret(call: Call, named: api.SecretName) -> api.Secret:
    directory.lock_tenant(call)
    if (secret_id := _id_of(call, named.name)) is None:
        raise NotFound(f"{call.team.handle} has no secret '{named.name}'.")
    shown = _shown(call, secret_id)
    call.db.execute(delete(secrets).filter_by(id=secret_id))
    return shown


def request_handle(call: Call, asked: api.HandleRequest) -> api.SecretHandle:
    assert call.caller.person
    secret_id, handle = _id_of(call, asked.name), f"sync_handle_{token_hex(24)}"
    if refusal := refusal_of(call, call.caller.person.id, secret_id, asked.name):
        raise refusal
    row = {
        "digest": digest_of(handle),
        "team_id": call.team.id,
        "secret_id": secret_id,
        "name": asked.name,
        "person_id": call.caller.person.id,
        "key_id": call.caller.key_id or "",
        "purpose": asked.purpose,
        "at": call.at,
    }
    call.db.execute(insert(handles).values(row))
    return api.SecretHandle(handle=handle, expires_at=call.at + _LIFETIME)


def redeem_handle(cipher: Cipher, call: Call, given: api.Redemption) -> api.SecretValue:
    """Checks every permission again, since an admin may have revoked one after the request."""
    assert call.caller.person
    that = handles.c.digest == digest_of(given.handle)
    row = call.db.execute(
        select(handles, teams.c.handle.label("team")).join(teams).where(that)
    ).first()
    if not row or (row.person_id, row.key_id) != (call.caller.person.id, call.caller.key_id or ""):
        raise NotFound("This key was given no such handle.")
    call.target.object_id = f"secret:{row.name}"
    authorize_team(call, row.team)
    if refusal := refusal_of(call, row.person_id, row.secret_id, row.name):
        raise refusal
    if call.at >= row.at + _LIFETIME:
        raise Conflict("That handle has expired. Ask for another.")
    unspent = update(handles).where(that, handles.c.redeemed_at.is_(None))
    if not call.db.execute(unspent.values(redeemed_at=call.at)).rowcount:
        raise Conflict("That handle was redeemed already. Ask for another.")
    if not (value := call.db.scalar(select(secrets.c.encrypted_value).filter_by(id=row.secret_id))):
        raise NotFound("Its secret was deleted.")
    return api.SecretValue(value=cipher.decrypt(value))


def list_grants(call: Call, query: api.SecretQuery) -> api.SecretGrants:
    listed = (
        select(*handles.c["name", "purpose", "at", "redeemed_at"], people.c.handle.label("person"))
        .join_from(handles, people)
        .where(handles.c.team_id == call.team.id)
        .order_by(handles.c.at.desc())
    )
    rows, total = page_of(call.db, listed, query.limit, query.offset)
    return api.SecretGrants(grants=[api.SecretGrant(**row) for row in rows], total=total)


def refusal_of(call: Call, person_id: int, secret_id: int | None, name: str) -> SyncError | None:
    """Returns the error that denies an agent a secret, or None.

    For an agent with no machine on the roster, only the allow list applies.
    """
    allowed = select(allowances.c.person_id).filter_by(secret_id=secret_id, person_id=person_id)
    if not call.db.scalar(allowed):
        return NotFound(
            f"No secret '{name}' is open to this agent. An admin can allow it with `sync-hermes "
            "secret allow`."
        )
    roster, agent = store.roster_of(call.db, call.team.id), store.find_agent(call, person_id)
    if agent and (machine := _untrusted_machine(roster, agent.name)):
        return Forbidden(f"The roster does not trust {machine}, so '{name}' cannot go there.")
    return None


def disallow_untrusted(call: Call, roster: Roster, leaving: Iterable[AgentRow]) -> None:
    """Revokes the secrets of agents that leave the roster from an untrusted machine.

    Off the roster they have no machine, so they would get the secrets that it was refused.
    """
    ids = [agent.person_id for agent in leaving if _untrusted_machine(roster, agent.name)]
    of_team = allowances.c.secret_id.in_(select(secrets.c.id).filter_by(team_id=call.team.id))
    call.db.execute(delete(allowances).where(of_team, allowances.c.person_id.in_(ids)))


def _untrusted_machine(roster: Roster, agent: str) -> str | None:
    machine = roster.agents[agent].machine if agent in roster.agents else None
    return machine if machine and not roster.machines[machine].trusted else None


def _id_of(call: Call, name: str) -> int | None:
    call.target.object_id = f"secret:{name}"
    found: int | None = call.db.scalar(
        select(secrets.c.id).filter_by(team_id=call.team.id, name=name)
    )
    return found


def _member(call: Call, handle: str) -> int:
    person = directory.find_person(call, handle)
    if not (person and membership.role_of(call, call.team, person)):
        raise Invalid(f"'{handle}' is no member of {call.team.handle}, and so cannot be allowed.")
    return person.id


def _shown(call: Call, secret_id: int | None) -> api.Secret:
    row = call.db.execute(select(*secrets.c["name", "changed_at"]).filter_by(id=secret_id)).one()
    allowed = select(people.c.handle).join(allowances).where(allowances.c.secret_id == secret_id)
    allow = list(call.db.scalars(allowed.order_by(people.c.folded)))
    return api.Secret(name=row.name, allow=allow, changed_at=row.changed_at)
