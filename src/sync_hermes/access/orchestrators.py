"""Orchestrators' service keys. Such a key makes no calls itself: it marks a call as relayed."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection, insert, select, update

from sync_hermes.access.call import Call, Caller, Handler, handles
from sync_hermes.access.keys import digest_of, new_key
from sync_hermes.access.tables import orchestrators
from sync_hermes.api import orchestrators as api
from sync_hermes.api.access import KeyId
from sync_hermes.api.access_rules import CallerKind
from sync_hermes.api.fields import Input
from sync_hermes.core.errors import NotFound
from sync_hermes.core.sql import marks, run_on_driver
from sync_hermes.core.urls import service_url

_SHOWN = orchestrators.c["id", "url", "created_at", "revoked_at"]
_LIVE = orchestrators.c.revoked_at.is_(None)


class ServiceKey(NamedTuple):
    id: str
    tenant_id: int


def handlers() -> list[Handler]:
    return [
        handles(api.REGISTER_ORCHESTRATOR, register),
        handles(api.LIST_ORCHESTRATORS, list_orchestrators),
        handles(api.REVOKE_ORCHESTRATOR, revoke),
    ]


def live_keys(db: Connection, digests: Collection[str]) -> dict[str, ServiceKey]:
    if not digests:
        return {}
    rows = run_on_driver(
        db,
        "SELECT digest, id, tenant_id FROM orchestrators"
        f" WHERE revoked_at IS NULL AND digest IN {marks(1, len(digests))}",
        list(digests),
    )
    return {digest: ServiceKey(*key) for digest, *key in rows}


def address_for(db: Connection, caller: Caller) -> str | None:
    """Returns the URL of the tenant's newest live orchestrator, or None."""
    own = select(orchestrators.c.url).filter_by(tenant_id=caller.tenant_id).where(_LIVE)
    url: str | None = db.scalar(own.order_by(orchestrators.c.created_at.desc()).limit(1))
    return url


def register(call: Call, new: api.NewOrchestrator) -> api.IssuedOrchestrator:
    key_id, secret = new_key(CallerKind.SERVICE)
    shown = {"id": key_id, "url": service_url(new.url), "created_at": call.at, "revoked_at": None}
    row = {**shown, "tenant_id": call.caller.tenant_id, "digest": digest_of(secret)}
    call.db.execute(insert(orchestrators), row)
    if new.replaces:
        _revoke(call, new.replaces)
    call.target.object_id = key_id
    return api.IssuedOrchestrator(**shown, key=secret)


def list_orchestrators(call: Call, _: Input) -> api.Orchestrators:
    own = select(*_SHOWN).filter_by(tenant_id=call.caller.tenant_id)
    rows = call.db.execute(own.order_by(~_LIVE, orchestrators.c.created_at.desc()).limit(100))
    return api.Orchestrators(orchestrators=[api.Orchestrator(**row) for row in rows.mappings()])


def revoke(call: Call, named: KeyId) -> api.Orchestrator:
    _revoke(call, named.id)
    own = select(*_SHOWN).filter_by(id=named.id, tenant_id=call.caller.tenant_id)
    if (row := call.db.execute(own).mappings().first()) is None:
        raise NotFound("No service key has that id. `sync-hermes orchestrator list` shows the ids.")
    call.target.object_id = named.id
    return api.Orchestrator(**row)


def _revoke(call: Call, key_id: str) -> None:
    own = update(orchestrators).filter_by(id=key_id, tenant_id=call.caller.tenant_id)
    call.db.execute(own.where(_LIVE).values(revoked_at=call.at))
