"""Temporary tenants and people, which last for one run of `prove`.

Their `folded` name starts with capitals, which case folding never produces. So no handle can find
one, and no real tenant or person can be mistaken for one and removed.
"""

import secrets

from sqlalchemy import ColumnElement, Table, delete, func, insert, select

from sync_hermes.access import rate_limit
from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.key_handlers import create_key
from sync_hermes.access.tables import invites, keys, people, sign_ins, tenants
from sync_hermes.api import throwaways as api
from sync_hermes.api.access import IssuedKey, NewKey
from sync_hermes.api.fields import Input
from sync_hermes.core.named import Named

_MARK = "THROWAWAY "


def handlers() -> list[Handler]:
    return [
        handles(api.CREATE_THROWAWAY_TENANT, create_tenant),
        handles(api.CREATE_THROWAWAY_PERSON, create_person),
        handles(api.REMOVE_THROWAWAYS, remove),
    ]


def create_tenant(call: Call, _: Input) -> api.ThrowawayTenant:
    made = _create(call, tenants)
    call.target.object_id = f"tenant:{made.id}"
    return api.ThrowawayTenant(id=made.id)


def create_person(call: Call, _: Input) -> IssuedKey:
    call.target.person = _create(call, people, tenant_id=call.caller.tenant_id)
    return create_key(call, NewKey(label="Made by prove"))


def remove(call: Call, _: Input) -> api.Removed:
    in_one = people.c.tenant_id.in_(select(tenants.c.id).where(_is_throwaway(tenants)))
    leaving = select(people.c.id).where(in_one | _is_throwaway(people))
    for credentials in (keys, sign_ins, invites):
        theirs = select(credentials.c.id).where(credentials.c.person_id.in_(leaving))
        rate_limit.delete_buckets(call.db, theirs)
    return api.Removed(
        tenants=call.db.execute(delete(tenants).where(_is_throwaway(tenants))).rowcount,
        people=call.db.execute(delete(people).where(_is_throwaway(people))).rowcount,
    )


def _create(call: Call, table: Table, **more: int) -> Named:
    handle = f"prover-{secrets.token_hex(6)}"
    row = {"handle": handle, "folded": _MARK + handle, "created_at": call.at, **more}
    made = call.db.execute(insert(table).values(row).returning(table.c.id))
    return Named(made.scalar_one(), handle)


def _is_throwaway(table: Table) -> ColumnElement[bool]:
    return func.substr(table.c.folded, 1, len(_MARK)) == _MARK  # SQLite's LIKE ignores case.
