"""Whose handle an invite may claim.

Whoever holds the link becomes the person, and the inviter holds it. So a claim must reach nothing
outside the teams that the inviter runs, and no rank above theirs.
"""

from collections.abc import Iterator

from sqlalchemy import ColumnElement, Select, Table, exists, false, or_, select

from sync_hermes.access import membership, open_invites
from sync_hermes.access.call import Call
from sync_hermes.access.sign_ins import has_signed_in, is_in_force
from sync_hermes.access.tables import grants, invites, keys, members, people, sign_ins
from sync_hermes.api.rules import Role
from sync_hermes.core.errors import Conflict, Forbidden
from sync_hermes.core.named import Named
from sync_hermes.core.schema import metadata

# A merge leaves only names and ids, and a profile follows from choices, which are checked.
_HARMLESS = {"aliases", "former_people", "profiles"}


def check_claim(call: Call, person: Named, claimant: Named | None) -> None:
    """Refuses unless `claimant`, or with None the operator, may hand out that person's handle.

    The answer stays true only under the tenant's lock.
    """

    def holds(*conditions: ColumnElement[bool]) -> bool:
        found = select(people.c.id).where(people.c.id == person.id, or_(*conditions))
        return call.db.scalar(found) is not None

    if holds(exists().where(keys.c.person_id == person.id), has_signed_in()):
        raise Conflict(
            f"{person.handle} has had a key or signed in, so no invite can claim that handle. "
            "If it is the person you mean, `sync-hermes team add-member` adds them to a team. If "
            "they are locked out, the operator makes them a `sync-hermes login-link`."
        )
    if claimant is None:
        return
    if holds(*_outside(call, person, membership.teams_run_by(claimant))):
        raise Forbidden(
            f"{person.handle} has a place or data outside the teams that {claimant.handle} runs. "
            "Ask the operator for the invite or, for a namesake, use another handle."
        )
    owned = select(members.c.team_id).filter_by(person_id=claimant.id, role=Role.OWNER)
    is_above = (
        _rows_of(call, person, table).where(
            table.c.role == Role.OWNER, table.c.team_id.not_in(owned.correlate(None))
        )
        for table in (members, invites)
    )
    if holds(*map(exists, is_above)):
        raise Forbidden(
            f"{person.handle} is an owner, or invited as one, where {claimant.handle} is an admin. "
            "Ask an owner or the operator for the invite."
        )


def _outside(call: Call, person: Named, teams: Select[int]) -> Iterator[ColumnElement[bool]]:
    """For each table of things that are a person's, whether they have one in none of `teams`.

    The tables are found in the schema, so that a new feature's are guarded from its first day.
    """
    for table in metadata.tables.values():
        if table.name not in _HARMLESS and _is_owned_by_a_person(table):
            yield exists(_rows_of(call, person, table).where(_is_in(table, teams).is_not(True)))


def _is_owned_by_a_person(table: Table) -> bool:
    references = table.c.person_id.foreign_keys if "person_id" in table.c else ()
    return any(one.references(people) and one.ondelete == "CASCADE" for one in references)


def _rows_of(call: Call, person: Named, table: Table) -> Select[int]:
    """Less those that have ended."""
    rows = select(table.c.person_id).where(table.c.person_id == person.id)
    if table is grants:
        return rows.where(membership.grant_in_force(call, grants.c.team_id))
    if table is invites:
        return rows.where(open_invites.is_open(call.at))
    return rows.where(is_in_force(call.at)) if table is sign_ins else rows


def _is_in(table: Table, teams: Select[int]) -> ColumnElement[bool]:
    """A row names its team itself, or through its parent, as a choice does by its scenario."""
    if "team_id" in table.c:
        return table.c.team_id.in_(teams)
    through_parents = (
        one.parent.in_(select(one.column).where(one.column.table.c.team_id.in_(teams)))
        for one in table.foreign_keys
        if "team_id" in one.column.table.c and not one.parent.nullable
    )
    return or_(false(), *through_parents)
