"""Merges grants, keys and sessions. After a merge, either handle's key opens the data of both."""

from typing import Any

from sqlalchemy import Column, delete, select, update

from sync_hermes.access import membership, permissions
from sync_hermes.access.keys import CredentialKind
from sync_hermes.access.tables import grants, keys, people, sign_ins
from sync_hermes.app.merging.generic_policies import Move, keep_highest, move
from sync_hermes.app.merging.models import Merge
from sync_hermes.core.text import count_of


def move_grants(merge: Merge, column: Column[Any]) -> None:
    """Keeps the grant that lasts longer. A member keeps none, as it would outlast their removal."""
    Move(keep_highest(lambda row: (row.expires_at is None, row.expires_at or 0)))(merge, column)
    needless = grants.c.team_id.in_(membership.teams_of(merge.into))
    merge.call.db.execute(delete(grants).where(column == merge.into.id, needless))


def move_keys(merge: Merge, column: Column[Any]) -> None:
    """Moves the keys. If both handles have had credentials, revokes those of the old handle.

    The two may be different people after all. Revoked keys move too, since they show that nobody
    else may speak for the person.
    """
    call, old, into = merge.call, merge.old, merge.into
    live = (column == old.id) & keys.c.revoked_at.is_(None)
    sessions = (
        (sign_ins.c.person_id == old.id)
        & (sign_ins.c.form == CredentialKind.SESSION)
        & sign_ins.c.ended_at.is_(None)
        & (sign_ins.c.expires_at > call.at)
    )
    key_ids = sorted(call.db.scalars(select(keys.c.id).where(live)))
    session_ids = call.db.scalars(select(sign_ins.c.id).where(sessions)).all()
    counts = ((len(key_ids), "key"), (len(session_ids), "console session"))
    ways_in = " and ".join(count_of(number, noun) for number, noun in counts if number)
    has_own = select(permissions.has_had_credentials()).where(people.c.id == into.id)
    goes_on = merge.keep_keys or not call.db.scalar(has_own)
    if ways_in and goes_on:
        merge.reply.notes.append(f"Still valid, as {into.handle}: {ways_in} of {old.handle}.")
    elif ways_in:
        call.db.execute(update(keys).where(live).values(revoked_at=call.at))
        call.db.execute(update(sign_ins).where(sessions).values(ended_at=call.at))
        merge.reply.revoked_keys = key_ids
        merge.reply.notes.append(
            f"Revoked, since {into.handle} has had a key or signed in: {ways_in} of {old.handle}. "
            "`sync-hermes key create` makes new keys; a merge with --keep-keys revokes none."
        )
    move(merge, column)


def move_sign_ins(merge: Merge, column: Column[Any]) -> None:
    """Moves the sign-ins. Ends unused login links, which would open more than was intended."""
    unused = (
        (sign_ins.c.form == CredentialKind.LINK)
        & sign_ins.c.ended_at.is_(None)
        & (sign_ins.c.expires_at > merge.call.at)
    )
    ended = update(sign_ins).where(column.in_(merge.ids), unused).values(ended_at=merge.call.at)
    if merge.call.db.execute(ended).rowcount:
        merge.reply.notes.append("Unused login links end. `sync-hermes login-link` makes another.")
    move(merge, column)
