"""How far each team has taken each space."""

from collections.abc import Iterable

from sqlalchemy import ColumnElement, delete, func, select

from sync_hermes.access.call import Call
from sync_hermes.api.daos import Holdings
from sync_hermes.choices.tables import choices, scenarios
from sync_hermes.core.sql import insert_missing, upsert
from sync_hermes.daos.models import Vote
from sync_hermes.daos.paging import Place
from sync_hermes.daos.tables import seen_votes, snapshot_spaces


def place_of(call: Call, space: str) -> Place | None:
    if call.target.team is None:
        return None
    row = call.db.execute(select(*snapshot_spaces.c[Place._fields]).where(_is(call, space))).first()
    return Place(*row) if row else None


def seen_among(call: Call, space: str, votes: list[Vote]) -> set[str]:
    """The votes are in the order of their dates."""
    if not votes:
        return set()
    then = seen_votes.c.created.between(votes[0].created, votes[-1].created)
    seen = select(seen_votes.c.vote).join(snapshot_spaces).where(_is(call, space), then)
    return set(call.db.scalars(seen))


def save(call: Call, space: str, place: Place, seen: Iterable[Vote], *, afresh: bool) -> int:
    """Gives the row's id."""
    row = {"team_id": call.team.id, "space": space, "imported_at": call.at, **place._asdict()}
    upsert(call.db, snapshot_spaces, ["team_id", "space"], [row])
    id_: int = call.db.execute(select(snapshot_spaces.c.id).where(_is(call, space))).scalar_one()

    next_begins = place.second if place.revisit is None else place.revisit
    behind = seen_votes.c.created < min(place.second, next_begins)  # Of this import and the next.
    forget = delete(seen_votes).where(seen_votes.c.space_id == id_)
    call.db.execute(forget if afresh else forget.where(behind))
    kept = (vote for vote in seen if vote.created >= next_begins)
    insert_missing(
        call.db, seen_votes, [{"space_id": id_, "vote": v.id, "created": v.created} for v in kept]
    )
    return id_


def holdings(call: Call) -> Holdings:
    counts = select(
        func.count().label("choices"),
        func.count(choices.c.person_id.distinct()).label("people"),
        func.count(choices.c.scenario_id.distinct()).label("scenarios"),
    ).join_from(choices, scenarios)
    return Holdings(
        **call.db.execute(counts.where(scenarios.c.team_id == call.team.id)).one()._asdict()
    )


def _is(call: Call, space: str) -> ColumnElement[bool]:
    return (snapshot_spaces.c.team_id == call.team.id) & (snapshot_spaces.c.space == space)
