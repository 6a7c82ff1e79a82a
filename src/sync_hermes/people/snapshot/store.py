"""Stores each import's progress, and removes the choices that a changed vote has withdrawn."""

from collections.abc import Iterable, Sequence

from sqlalchemy import ColumnElement, delete, func, select

from sync_hermes.access import directory
from sync_hermes.access.call import Call
from sync_hermes.api.snapshot import Holdings
from sync_hermes.core.sql import chunks, insert_missing, upsert
from sync_hermes.core.text import fold
from sync_hermes.people.choices import store
from sync_hermes.people.choices.handlers import NewLearner
from sync_hermes.people.choices.models import Change
from sync_hermes.people.choices.tables import choices, scenarios
from sync_hermes.people.snapshot.models import Vote
from sync_hermes.people.snapshot.paging import Cursor, moment_of
from sync_hermes.people.snapshot.tables import seen_votes, snapshot_spaces


def cursor_of(call: Call, space: str) -> Cursor | None:
    if call.target.team is None:
        return None
    row = call.db.execute(
        select(*snapshot_spaces.c[Cursor._fields]).where(_is(call, space))
    ).first()
    return Cursor(*row) if row else None


def seen_among(call: Call, space: str, votes: list[Vote]) -> set[str]:
    """Returns the ids of already imported votes in the date range of `votes`, which are sorted."""
    if not votes:
        return set()
    then = seen_votes.c.created.between(votes[0].created, votes[-1].created)
    seen = select(seen_votes.c.vote).join(snapshot_spaces).where(_is(call, space), then)
    return set(call.db.scalars(seen))


def save(call: Call, space: str, cursor: Cursor, seen: Iterable[Vote], *, afresh: bool) -> int:
    """Saves the cursor and the votes seen, and returns the id of the space's row."""
    row = {"team_id": call.team.id, "space": space, "imported_at": call.at, **cursor._asdict()}
    upsert(call.db, snapshot_spaces, ["team_id", "space"], [row])
    id_: int = call.db.execute(select(snapshot_spaces.c.id).where(_is(call, space))).scalar_one()

    next_begins = cursor.second if cursor.revisit is None else cursor.revisit
    # Neither this import nor the next will meet these votes again.
    behind = seen_votes.c.created < min(cursor.second, next_begins)
    forget = delete(seen_votes).where(seen_votes.c.space_id == id_)
    call.db.execute(forget if afresh else forget.where(behind))
    kept = (vote for vote in seen if vote.created >= next_begins)
    insert_missing(
        call.db, seen_votes, [{"space_id": id_, "vote": v.id, "created": v.created} for v in kept]
    )
    return id_


def team_totals(call: Call) -> Holdings:
    counts = select(
        func.count().label("choices"),
        func.count(choices.c.person_id.distinct()).label("people"),
        func.count(choices.c.scenario_id.distinct()).label("scenarios"),
    ).join_from(choices, scenarios)
    return Holdings(
        **call.db.execute(counts.where(scenarios.c.team_id == call.team.id)).one()._asdict()
    )


def withdraw(call: Call, votes: Sequence[Vote], new_learner: NewLearner) -> int:
    """Deletes the choices whose vote was changed to no single option, and returns their number."""
    voters = directory.find_people(call, {vote.voter for vote in votes})
    asked = store.find_scenarios(call.db, call.team.id, {vote.proposal or "" for vote in votes})
    changed_at = {
        (voters[fold(vote.voter)].id, asked[vote.proposal][0]): moment_of(vote.created)
        for vote in votes
        if fold(vote.voter) in voters and vote.proposal in asked
    }
    stored = select(choices.c.id, choices.c.person_id, choices.c.scenario_id, choices.c.decided_at)
    replaced = [
        row
        for part in chunks({scenario_id for _, scenario_id in changed_at})
        for row in call.db.execute(stored.where(choices.c.scenario_id.in_(part)))
        if (at := changed_at.get((row.person_id, row.scenario_id))) and row.decided_at <= at
    ]
    for row in replaced:
        store.remove(call.db, row.id, row.scenario_id)
    if replaced:
        deleted = [(row.person_id, row.scenario_id) for row in replaced]
        earliest = min(row.decided_at for row in replaced)
        new_learner(call).learn(Change(call.team.id, deleted=deleted, earliest=earliest))
    return len(replaced)


def _is(call: Call, space: str) -> ColumnElement[bool]:
    return (snapshot_spaces.c.team_id == call.team.id) & (snapshot_spaces.c.space == space)
