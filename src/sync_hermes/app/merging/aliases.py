"""Handlers that list and drop aliases, which are the former handles of merged people."""

from typing import Any

from sqlalchemy import RowMapping, Select, Subquery, Table, delete, null, select, union_all

from sync_hermes.access import directory
from sync_hermes.access.call import Call
from sync_hermes.access.tables import aliases, people, team_aliases, teams
from sync_hermes.api import merging as api
from sync_hermes.app.merging.authorization import spoken_for
from sync_hermes.core.errors import Conflict, NotFound
from sync_hermes.core.named import Named
from sync_hermes.core.sql import page_of
from sync_hermes.core.text import fold


def list_aliases(call: Call, query: api.AliasQuery) -> api.Aliases:
    found = _visible(call)
    listed = select(found).order_by(*found.c["whose", "folded", "team"])
    if query.person:
        person = call.target.person = directory.find_person(call, query.person)
        allowed = select(people.c.id).where(spoken_for(call))
        if not (person and call.db.scalar(allowed.where(people.c.id == person.id))):
            raise NotFound(f"Nobody for whom you speak goes by '{query.person}'.")
        listed = listed.where(found.c.person_id == person.id)
    rows, total = page_of(call.db, listed, query.limit, query.offset)
    return api.Aliases(aliases=list(map(_shown, rows)), total=total)


def drop_alias(call: Call, named: api.AliasName) -> api.Alias:
    directory.lock_tenant(call)
    visible, folded = _visible(call), fold(named.alias)
    listed = select(visible).filter_by(folded=folded).order_by(visible.c.team)
    found = [
        row
        for row in call.db.execute(listed).mappings()
        if not named.team or fold(named.team) == fold(row["team"] or "")
    ]
    if not found:
        raise NotFound(
            f"'{named.alias}' is no alias for you to drop. `sync-hermes person aliases` lists them."
        )
    if len({row["person_id"] for row in found}) > 1:
        raise Conflict(f"'{named.alias}' means several people. Name the team, with --team.")
    call.target.person = Named(found[0]["person_id"], found[0]["person"])
    for row in found:
        table = team_aliases if row["team"] else aliases
        place = {"team_id": row["team_id"]} if row["team"] else {}
        call.db.execute(delete(table).filter_by(folded=folded, person_id=call.person.id, **place))
    return _shown(found[0])


def _shown(row: RowMapping) -> api.Alias:
    return api.Alias(**{name: row[name] for name in api.Alias.model_fields})


def _visible(call: Call) -> Subquery:
    def listed(table: Table) -> Select[*tuple[Any, ...]]:
        whose = (people.c.handle.label("person"), people.c.folded.label("whose"))
        return (
            select(table.c.handle.label("alias"), *table.c["folded", "person_id", "created_at"])
            .add_columns(*whose)
            .join_from(table, people)
            .where(people.c.tenant_id == call.caller.tenant_id, spoken_for(call))
        )

    in_teams = listed(team_aliases).join(teams, teams.c.id == team_aliases.c.team_id)
    return union_all(
        in_teams.add_columns(team_aliases.c.team_id, teams.c.handle.label("team")),
        listed(aliases).add_columns(null(), null()),
    ).subquery()
