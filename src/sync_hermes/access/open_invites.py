"""Queries for open invites. Nothing is cached, so an invite that ends stops working at once."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, RowMapping, Select, exists, select

from sync_hermes.access.keys import KnownKey
from sync_hermes.access.tables import invites, keys, members, people, teams
from sync_hermes.api.access_rules import CallerKind, Role
from sync_hermes.core.named import Named

SPENT_INVITE = (
    "This invite has been used or withdrawn, or has expired. If you have not joined yet, ask "
    "whoever invited you for a new one."
)


def is_open(at: datetime) -> ColumnElement[bool]:
    in_team = exists().where(members.c.team_id == invites.c.team_id).correlate(invites)
    is_revoked = exists().where(keys.c.id == invites.c.key_id, keys.c.revoked_at.is_not(None))
    may_still_invite = invites.c.inviter_id.is_(None) | in_team.where(
        members.c.person_id == invites.c.inviter_id,
        (members.c.role == Role.OWNER)
        | ((members.c.role == Role.ADMIN) & (invites.c.role != Role.OWNER)),
    )
    return (invites.c.expires_at > at) & ~is_revoked & may_still_invite


def select_open(at: datetime) -> Select[*tuple[Any, ...]]:
    """Selects the open invites, as rows for `invite_fields`."""
    inviter, present = people.alias(), members.alias()
    is_theirs = (present.c.team_id == teams.c.id) & (present.c.person_id == people.c.id)
    return (
        select(*invites.c["id", "expires_at", "team_id", "inviter_id"])
        .add_columns(invites.c.role.label("given_role"), present.c.role.label("present_role"))
        .add_columns(teams.c.handle.label("team"), people.c.handle.label("person"))
        .add_columns(inviter.c.handle.label("invited_by"))
        .join_from(invites, teams)
        .join(people, people.c.id == invites.c.person_id)
        .outerjoin(inviter, inviter.c.id == invites.c.inviter_id)
        .outerjoin(present, is_theirs)
        .where(is_open(at))
        .order_by(people.c.folded)
    )


def invite_fields(row: RowMapping) -> dict[str, Any]:
    """Returns the fields of an `Invite`. A member who already has a higher role keeps it."""
    given, present = Role(row["given_role"]), Role(row["present_role"] or Role.MEMBER)
    plain = {name: row[name] for name in ("id", "team", "person", "invited_by", "expires_at")}
    return plain | {"role": given if given.covers(present) else present}


def look_up(db: Connection, digests: Collection[str], at: datetime) -> dict[str, KnownKey]:
    found = (
        select(*invites.c["digest", "id"], is_open(at), *people.c["tenant_id", "id", "handle"])
        .join_from(invites, people, people.c.id == invites.c.person_id)
        .where(invites.c.digest.in_(digests))
    )
    return {
        digest: KnownKey(id_, CallerKind.INVITEE, (), not holds, tenant_id, Named(*person))
        for digest, id_, holds, tenant_id, *person in db.execute(found)
    }
