"""Registers the Hermes instances, personas and channels that a task's origin can refer to."""

import secrets
from typing import Any

from sqlalchemy import RowMapping, Select, Table, func, select, update

from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.permissions import visible_people
from sync_hermes.access.tables import people, tenants
from sync_hermes.api.fields import Page
from sync_hermes.api.ledger import origins as api
from sync_hermes.core.errors import Conflict, Invalid, NotFound
from sync_hermes.core.sql import insert_missing, page_of
from sync_hermes.core.text import fold
from sync_hermes.work.ledger.tables import bindings, instances, personas

_MOST_EACH = 1_000


def handlers() -> list[Handler]:
    return [
        handles(api.REGISTER_INSTANCE, register_instance),
        handles(api.BIND_PLATFORM, bind_platform),
        handles(api.LIST_INSTANCES, list_instances),
    ]


def register_instance(call: Call, new: api.NewInstance) -> api.Instance:
    own = {"person_id": call.person.id}
    details = new.persona.model_dump(exclude={"name"})
    persona_id = _ensure(call, personas, "persona", own, {"name": new.persona.name}, details)
    id_ = _ensure(call, instances, "hermes", own, {"name": new.name}, {"persona_id": persona_id})
    return _shown(
        call, call.db.execute(_visible(call).where(instances.c.id == id_)).mappings().one()
    )


def bind_platform(call: Call, new: api.NewBinding) -> api.Binding:
    if call.db.execute(_visible(call).where(instances.c.id == new.id)).first() is None:
        raise NotFound(f"You have no Hermes instance '{new.id}'. Register it first.")
    channel = {"platform": new.platform.lower(), "channel_ref": new.channel_ref}
    id_ = _ensure(call, bindings, "binding", {"instance_id": new.id}, channel, {})
    return api.Binding(id=id_, **channel)


def list_instances(call: Call, page: Page) -> api.Instances:
    listed = _visible(call).order_by(people.c.folded, instances.c.name)
    rows, total = page_of(call.db, listed, page.limit, page.offset)
    return api.Instances(instances=[_shown(call, row) for row in rows], total=total)


def checked_origin(call: Call, origin: api.Origin | None) -> str | None:
    """Returns the origin as JSON. Its ids must be the caller's own, so that it cannot be forged."""
    if isinstance(origin, api.HermesInteraction):
        found = _visible(call).where(instances.c.id == origin.hermes_instance_id)
        row = call.db.execute(found).mappings().first()
        if row is None:
            raise _foreign("hermes_instance_id")
        instance = _shown(call, row)
        owned = select(personas.c.id).where(personas.c.person_id == row["person_id"])
        fits = {
            "tenant_id": fold(origin.tenant_id) == fold(instance.tenant),
            "user_id": fold(origin.user_id) == fold(instance.person),
            "persona_id": origin.persona_id in call.db.scalars(owned).all(),
            "platform_binding_id": origin.platform_binding_id
            in (None, *(binding.id for binding in instance.bindings)),
        }
        for field in (field for field, does in fits.items() if not does):
            raise _foreign(field)
    return origin.model_dump_json() if origin else None


def _foreign(field: str) -> Invalid:
    return Invalid(f"origin.{field} is not of your own Hermes. `GET /instances` gives the ids.")


def _ensure(
    call: Call,
    table: Table,
    prefix: str,
    owner: dict[str, Any],
    key: dict[str, Any],
    details: dict[str, Any],
) -> str:
    """Inserts or updates the owner's row with this key, and returns its id."""
    new_id = f"{prefix}_{secrets.token_hex(8)}"
    insert_missing(call.db, table, [{"id": new_id, **owner, **key, **details}])
    if details:
        call.db.execute(update(table).filter_by(**owner, **key).values(details))
    count = select(func.count()).select_from(table).filter_by(**owner)
    if call.db.execute(count).scalar_one() > _MOST_EACH:
        raise Conflict(f"There are {_MOST_EACH:,} of these already. Use the name of one of them.")
    id_: str = call.db.execute(select(table.c.id).filter_by(**owner, **key)).scalar_one()
    call.target.object_id = id_
    return id_


def _visible(call: Call) -> Select[*tuple[Any, ...]]:
    return (
        select(instances, people.c.handle.label("person"), tenants.c.handle.label("tenant"))
        .select_from(instances.join(people).join(tenants))
        .where(visible_people(call))
    )


def _shown(call: Call, row: RowMapping) -> api.Instance:
    persona = select(*personas.c["id", "name", "soul_ref", "memory_scope"])
    bound = select(*bindings.c["id", "platform", "channel_ref"]).order_by(bindings.c.platform)
    return api.Instance(
        **{name: row[name] for name in ("id", "name", "tenant", "person")},
        persona=call.db.execute(persona.filter_by(id=row["persona_id"])).mappings().one(),
        bindings=call.db.execute(bound.filter_by(instance_id=row["id"])).mappings().all(),
    )
