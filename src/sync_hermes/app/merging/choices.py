"""Merges choices: keeps one where both handles answered a scenario, and rewrites citations."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Column, Row, Select, Text, cast, delete, exists, insert, select, update

from sync_hermes.access import membership
from sync_hermes.access.call import Call
from sync_hermes.access.tables import people, teams
from sync_hermes.api.merging import MOST_SHOWN, DroppedChoice
from sync_hermes.app.merging.generic_policies import Move, keep_remaining, move
from sync_hermes.app.merging.models import Merge
from sync_hermes.core.named import Named
from sync_hermes.core.sql import chunks
from sync_hermes.core.text import fold
from sync_hermes.people.choices.aliases import Renaming, citing
from sync_hermes.people.choices.models import Answer, Change
from sync_hermes.people.choices.planning import supersedes
from sync_hermes.people.choices.tables import choices, pending_choices, scenarios
from sync_hermes.people.editions.store import OF_THE_CHOICE, published
from sync_hermes.people.editions.tables import published_votes
from sync_hermes.people.signals.tables import withdrawals

_Row = Row[*tuple[Any, ...]]


def affected_choices(call: Call, old: Named, into: Named) -> Sequence[_Row]:
    """Returns both handles' choices in the scenarios that the old handle has answered."""
    own = choices.alias()
    answered = select(own.c.scenario_id).where(own.c.person_id == old.id)
    listed = _described(
        *choices.c, *scenarios.c["ref", "question", "context", "category", "options"]
    )
    theirs = choices.c.person_id.in_([old.id, into.id]) & choices.c.scenario_id.in_(answered)
    return call.db.execute(listed.where(theirs).order_by(choices.c.id)).all()


def teams_citing(call: Call, person: Named) -> set[int]:
    rows, spellings = _citations(call, person, person)
    return {row.team_id for row in rows if spellings.keys() & row.moved_by}


def rewrite_citations(merge: Merge, _: Column[Any]) -> None:
    """Renames the old handle in `moved_by` in every team, since a choice may cite a non-member."""
    call = merge.call
    rows, spellings = _citations(call, merge.old, merge.into)
    renaming, revised = Renaming(spellings | {merge.old.handle: merge.into.handle}), set()
    for row in rows:
        moved_by = list(renaming.applied(row.person, row.moved_by)[1])
        if moved_by != row.moved_by:
            call.db.execute(update(choices).filter_by(id=row.id).values(moved_by=moved_by))
            revised.add(row.team_id)
            merge.reply.citations += 1
    membership.invalidate_views(call, revised)


def rewrite_pending_citations(merge: Merge, column: Column[Any]) -> None:
    """Renames the old handle in pending choices. An admin's merge changes only their own teams."""
    call, own = merge.call, merge.call.caller.person
    ours = select(teams.c.id).filter_by(tenant_id=call.caller.tenant_id)
    listed = (
        select(pending_choices.c.id, column, people.c.handle)
        .join_from(pending_choices, people)
        .where(pending_choices.c.team_id.in_(membership.teams_run_by(own) if own else ours))
    )
    rows = call.db.execute(listed.where(cast(column, Text) != "[]")).all()
    names = {name for row in rows for name in row.moved_by}
    spellings = citing(call, names, {fold(merge.old.handle): merge.into})
    renaming = Renaming(spellings | {merge.old.handle: merge.into.handle})
    for row in rows:
        if (moved_by := list(renaming.applied(row.handle, row.moved_by)[1])) != row.moved_by:
            call.db.execute(update(pending_choices).filter_by(id=row.id).values(moved_by=moved_by))


def move_choices(merge: Merge, column: Column[Any]) -> None:
    db = merge.call.db
    standing: dict[int, _Row] = {}
    dropped = []
    for row in affected_choices(merge.call, merge.old, merge.into):
        if rival := standing.get(row.scenario_id):
            loser, standing[row.scenario_id] = _loser_first(rival, row)
            dropped.append(loser)
        else:
            standing[row.scenario_id] = row

    # A withdrawal refers to its person's choice, so withdrawals are taken out during the move and
    # reinserted. The learner then matches them to the choice that is kept.
    theirs = delete(withdrawals).where(withdrawals.c.person_id.in_(merge.ids))
    withdrawn = db.execute(theirs.returning(withdrawals)).mappings().all()
    for part in chunks([row.id for row in dropped]):
        db.execute(delete(choices).where(choices.c.id.in_(part)))
    move(merge, column)
    if withdrawn:
        db.execute(insert(withdrawals), [{**row, "person_id": merge.into.id} for row in withdrawn])

    _note_changes(merge, list(standing.values()), dropped)
    merge.reply.moved = sum(row.person_id == merge.old.id for row in standing.values())
    merge.reply.dropped = len(dropped)
    merge.reply.dropped_choices = [_shown(merge.call, row) for row in dropped[:MOST_SHOWN]]


def move_published_votes(merge: Merge, column: Column[Any]) -> None:
    """Keeps the published vote of the choice that was kept. It must run after `move_choices`."""
    stands = exists().where(OF_THE_CHOICE, choices.c.id == published.choice_id)
    rival = published_votes.alias()
    has_rival = exists().where(
        rival.c.scenario_id == published.scenario_id, rival.c.person_id == merge.old.id
    )
    merge.call.db.execute(
        delete(published_votes).where(column == merge.into.id, has_rival, ~stands)
    )
    Move(keep_remaining)(merge, column)


def _loser_first(*both: _Row) -> tuple[_Row, _Row]:
    """Returns (dropped, kept), as if both choices had been recorded under one handle."""
    first, second = sorted(both, key=lambda row: (row.recorded_at, row.decided_at, row.id))
    if first.recorded_at == second.recorded_at or supersedes(Answer.of(second), Answer.of(first)):
        return first, second
    return second, first


def _note_changes(merge: Merge, standing: list[_Row], dropped: list[_Row]) -> None:
    made_pending = {pair for change in merge.changes.values() for pair in change.deleted}
    for row in (*standing, *dropped):
        change = merge.changes.setdefault(Named(row.team_id, row.team), Change(row.team_id))
        change.earliest = min(row.decided_at, change.earliest or row.decided_at)
    for row in standing:
        change, pair = merge.changes[Named(row.team_id, row.team)], (merge.into.id, row.scenario_id)
        change.rationales[pair] = row.rationale
        change.replaced.append(pair)
        if pair in made_pending:
            change.deleted.remove(pair)
        change.deleted.append((merge.old.id, row.scenario_id))


def _shown(call: Call, row: _Row) -> DroppedChoice:
    """Describes a dropped choice. An admin is not shown how someone else voted, or why."""
    own = call.caller.person
    may_read = own is None or own.id == row.person_id
    words = {"choice": row.choice, "rationale": row.rationale} if may_read else {}
    return DroppedChoice(
        team=row.team, scenario=row.ref, person=row.person, decided_at=row.decided_at, **words
    )


def _citations(call: Call, old: Named, into: Named) -> tuple[Sequence[_Row], dict[str, str]]:
    """Returns the tenant's choices that cite anyone, and the new handle for each old spelling."""
    listed = _described(*choices.c["id", "moved_by"]).where(
        teams.c.tenant_id == call.caller.tenant_id, cast(choices.c.moved_by, Text) != "[]"
    )
    rows = call.db.execute(listed).all()
    names = {name for row in rows for name in row.moved_by}
    return rows, citing(call, names, {fold(old.handle): into})


def _described(*columns: Any) -> Select[*tuple[Any, ...]]:
    whose = (scenarios.c.team_id, teams.c.handle.label("team"), people.c.handle.label("person"))
    joined = choices.join(scenarios).join(teams).join(people, people.c.id == choices.c.person_id)
    return select(*columns, *whose).select_from(joined)
