"""Handlers that create, list and revoke API keys."""

from typing import Any

from sqlalchemy import RowMapping, Select, func, insert, select, update

from sync_hermes.access import directory, orchestrators
from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.keys import digest_of, new_key
from sync_hermes.access.permissions import visible_people, visible_person
from sync_hermes.access.tables import keys, people
from sync_hermes.api import access as api
from sync_hermes.api.access_rules import CallerKind
from sync_hermes.api.fields import Input
from sync_hermes.core.errors import Conflict, NotFound
from sync_hermes.core.named import Named
from sync_hermes.core.sql import page_of

MAX_LIVE_KEYS = 100


def handlers() -> list[Handler]:
    return [
        handles(api.GET_IDENTITY, get_identity),
        handles(api.CREATE_KEY, create_key),
        handles(api.LIST_KEYS, list_keys),
        handles(api.REVOKE_KEY, revoke_key),
    ]


def get_identity(call: Call, _: Input) -> api.Identity:
    caller = call.caller
    assert caller.person
    return api.Identity(
        person=caller.person.handle,
        kind=caller.kind,
        key_id=caller.key_id,
        scopes=caller.scopes,
        orchestrator=orchestrators.address_for(call.db, caller),
    )


def create_key(call: Call, new: api.NewKey) -> api.IssuedKey:
    directory.lock_tenant(call)
    live = select(func.count()).where(
        keys.c.person_id == call.person.id, keys.c.revoked_at.is_(None)
    )
    if call.db.execute(live).scalar_one() >= MAX_LIVE_KEYS:
        raise Conflict(f"A person may have {MAX_LIVE_KEYS} live keys. Revoke one first.")
    kind = CallerKind.HUMAN if new.human else CallerKind.AGENT
    key_id, secret = new_key(kind)
    call.db.execute(
        insert(keys).values(
            id=key_id,
            person_id=call.person.id,
            digest=digest_of(secret),
            kind=kind,
            scopes=" ".join(sorted(new.scopes)),
            label=new.label,
            created_at=call.at,
        )
    )
    return api.IssuedKey(**dict(_find(call, key_id)), key=secret)


def list_keys(call: Call, query: api.KeyQuery) -> api.Keys:
    listed = _visible_keys(call).order_by(people.c.folded, keys.c.created_at.desc())
    if query.person:
        call.target.person = visible_person(call, query.person)
        listed = listed.where(people.c.id == call.person.id)
    rows, total = page_of(call.db, listed, query.limit, query.offset)
    return api.Keys(keys=[_key(row) for row in rows], total=total)


def revoke_key(call: Call, named: api.KeyId) -> api.Key:
    _find(call, named.id)
    live = (keys.c.id == named.id) & keys.c.revoked_at.is_(None)
    call.db.execute(update(keys).where(live).values(revoked_at=call.at))
    return _find(call, named.id)


def _visible_keys(call: Call) -> Select[*tuple[Any, ...]]:
    return select(keys, people.c.handle).join_from(keys, people).where(visible_people(call))


def _find(call: Call, key_id: str) -> api.Key:
    row = call.db.execute(_visible_keys(call).where(keys.c.id == key_id)).mappings().first()
    if row is None:
        # The id is not repeated, in case the secret was pasted in its place.
        raise NotFound("No key has that id. `sync-hermes key list` shows the ids.")
    call.target.person = Named(row["person_id"], row["handle"])
    call.target.object_id = key_id
    return _key(row)


def _key(row: RowMapping) -> api.Key:
    plain = {name: row[name] for name in ("id", "kind", "label", "created_at", "revoked_at")}
    return api.Key(**plain, person=row["handle"], scopes=row["scopes"].split())
