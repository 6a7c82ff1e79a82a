"""Decides whether an invite may claim an existing person's handle.

Whoever holds an invite link becomes that person, and the inviter holds the link. So a claim must
not give the inviter data outside the teams that they run, a role above their own, or a choice that
someone else recorded.
"""

from collections.abc import Iterator

from sqlalchemy import ColumnElement, Select, Table, exists, false, or_, select

from sync_hermes.access import membership, open_invites
from sync_hermes.access.call import Call
from sync_hermes.access.permissions import has_choices_not_recorded_by
from sync_hermes.access.sign_ins import has_signed_in, is_in_force
from sync_hermes.access.tables import grants, invites, keys, members, people, sign_ins
from sync_hermes.api.access_rules import Role
from sync_hermes.core.errors import Conflict, Forbidden
from sync_hermes.core.named import Named
from sync_hermes.core.schema import metadata

_HARMLESS = {
    *("aliases", "former_people"),  # A merge leaves only names and ids.
    # These are derived from choices, which are checked.
    *("profiles", "reason_vectors", "history_revisions", "readings"),
}


def check_claim(call: Call, person: Named, claimant: Named | None) -> None:
    """Raises unless the inviter `claimant` may hand out the person's handle. None is the operator.

    The result stays valid only while the tenant's lock is held.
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
    if holds(has_choices_not_recorded_by(claimant)):
        raise Forbidden(
            f"{person.handle} has choices that {claimant.handle} did not record, and whoever holds "
            "the link could read them. Ask the operator to run `sync-hermes team invite`, and to "
            f"send the link to {person.handle} directly."
        )


def _outside(call: Call, person: Named, teams: Select[int]) -> Iterator[ColumnElement[bool]]:
    """Yields a condition for each table of personal rows: the person has a row outside `teams`.

    The tables are found in the schema, so that a new feature's tables are covered automatically.
    """
    for table in metadata.tables.values():
        if table.name not in _HARMLESS and _is_owned_by_a_person(table):
            yield exists(_rows_of(call, person, table).where(_is_in(table, teams).is_not(True)))


def _is_owned_by_a_person(table: Table) -> bool:
    references = table.c.person_id.foreign_keys if "person_id" in table.c else ()
    return any(one.references(people) and one.ondelete == "CASCADE" for one in references)


def _rows_of(call: Call, person: Named, table: Table) -> Select[int]:
    """Selects the person's rows in the table, except ended grants, invites and sign-ins."""
    rows = select(table.c.person_id).where(table.c.person_id == person.id)
    if table is grants:
        return rows.where(membership.grant_in_force(call, grants.c.team_id))
    if table is invites:
        return rows.where(open_invites.is_open(call.at))
    return rows.where(is_in_force(call.at)) if table is sign_ins else rows


def _is_in(table: Table, teams: Select[int]) -> ColumnElement[bool]:
    """Matches rows in `teams`: by their own `team_id`, or by a parent's, such as a scenario's."""
    if "team_id" in table.c:
        return table.c.team_id.in_(teams)
    through_parents = (
        one.parent.in_(select(one.column).where(one.column.table.c.team_id.in_(teams)))
        for one in table.foreign_keys
        if "team_id" in one.column.table.c and not one.parent.nullable
    )
    return or_(false(), *through_parents)
