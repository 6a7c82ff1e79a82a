"""What a person has stated under both handles: disputes, contexts and preferences. All is kept."""

from typing import Any

from sqlalchemy import Column, func, select, update

from sync_hermes.api.trust import MOST_CATEGORIES
from sync_hermes.core.errors import Conflict
from sync_hermes.merging.models import Merge
from sync_hermes.merging.moving import Clash, Move, keep_intos, move
from sync_hermes.signals.tables import disputes
from sync_hermes.teams.tables import preferences


def join_notes(merge: Merge, clash: Clash) -> None:
    """Two disputes of one signal become one."""
    db = merge.call.db
    notes = [db.scalar(select(disputes.c.note).where(side)) for side in (clash.into, clash.old)]
    joined = "\n".join(dict.fromkeys(filter(None, notes)))
    db.execute(update(disputes).where(clash.into).values(note=joined or None))
    keep_intos(merge, clash)


def move_contexts(merge: Merge, column: Column[Any]) -> None:
    if (
        merge.call.db.scalar(select(func.count(column.distinct())).where(column.in_(merge.ids)))
        == 2
    ):
        merge.reply.notes.append(
            "Both have handed in personal context. All versions are kept, and the newest holds."
        )
    move(merge, column)


def move_preferences(merge: Merge, column: Column[Any]) -> None:
    """Where both name delegates for a category, those of the old handle come after the others."""
    db, old, into = merge.call.db, merge.old, merge.into
    place = preferences.c["team_id", "folded", "category"]
    lists = select(*place, func.max(preferences.c.rank)).where(column == into.id).group_by(*place)
    for row in db.execute(lists).all():
        team_id, folded, category, last = tuple(row)
        theirs = update(preferences).filter_by(team_id=team_id, person_id=old.id, folded=folded)
        db.execute(theirs.values(category=category, rank=preferences.c.rank + last + 1))
    Move(keep_intos)(merge, column)

    categories = select(func.count(preferences.c.folded.distinct())).where(column == into.id)
    if max(db.scalars(categories.group_by(preferences.c.team_id)), default=0) > MOST_CATEGORIES:
        raise Conflict(
            f"Nothing was merged: together they have preferences for over {MOST_CATEGORIES} "
            "categories in one team. Clear some with `sync-hermes preference clear`."
        )
