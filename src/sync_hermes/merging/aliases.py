"""Listing the former handles of merged people, and freeing one."""

from typing import Any

from sqlalchemy import Select, delete, select

from sync_hermes.access import directory
from sync_hermes.access.call import Call
from sync_hermes.access.tables import aliases, people
from sync_hermes.api import merging as api
from sync_hermes.core.errors import NotFound
from sync_hermes.core.named import Named
from sync_hermes.core.paging import page_of
from sync_hermes.core.text import fold
from sync_hermes.merging.authority import spoken_for


def list_aliases(call: Call, query: api.AliasQuery) -> api.Aliases:
    listed = _visible(call).order_by(people.c.folded, aliases.c.folded)
    if query.person:
        person = call.target.person = directory.find_person(call, query.person)
        allowed = select(people.c.id).where(spoken_for(call))
        if not (person and call.db.scalar(allowed.where(people.c.id == person.id))):
            raise NotFound(f"Nobody for whom you may record goes by '{query.person}'.")
        listed = listed.where(people.c.id == person.id)
    rows, total = page_of(call.db, listed, query.limit, query.offset)
    return api.Aliases(aliases=[api.Alias(**row) for row in rows], total=total)


def drop_alias(call: Call, named: api.AliasName) -> api.Alias:
    directory.lock_tenant(call)
    it = (aliases.c.tenant_id == call.caller.tenant_id) & (aliases.c.folded == fold(named.alias))
    found = call.db.execute(_visible(call).add_columns(people.c.id).where(it)).first()
    if found is None:
        raise NotFound(
            f"'{named.alias}' is no alias for you to drop. `sync-hermes person aliases` lists them."
        )
    call.target.person = Named(found.id, found.person)
    call.db.execute(delete(aliases).where(it))
    return api.Alias(alias=found.alias, person=found.person, created_at=found.created_at)


def _visible(call: Call) -> Select[*tuple[Any, ...]]:
    shown = (aliases.c.handle.label("alias"), people.c.handle.label("person"), aliases.c.created_at)
    return (
        select(*shown)
        .join_from(aliases, people)
        .where(aliases.c.tenant_id == call.caller.tenant_id, spoken_for(call))
    )
