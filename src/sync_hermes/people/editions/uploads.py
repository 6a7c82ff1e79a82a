"""Publishes the rows that an admin records for others, as their people accept or decline them.

A row counts in the totals from its upload, under no name while it is pending. If it were added on
acceptance, anyone who read the totals before and after would learn that person's votes.
"""

from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import ColumnElement, Connection, delete, exists, func, select, true, update

from sync_hermes.core.sql import chunks
from sync_hermes.people.choices.models import Pair
from sync_hermes.people.choices.tables import choices, pending_choices, scenarios
from sync_hermes.people.editions import batches, votes
from sync_hermes.people.editions.store import IS_UNNAMED, OF_THE_CHOICE, published
from sync_hermes.people.editions.tables import published_votes
from sync_hermes.people.editions.votes import Choice, Vote, copy_of

_pending = pending_choices.c
# Joins a pending choice to its stored scenario.
ON_ITS_SCENARIO = (scenarios.c.team_id == _pending.team_id) & (
    scenarios.c.ref_digest == _pending.ref_digest
)
# Matches a published vote whose choice is still pending.
IS_STILL_PENDING = exists().where(
    scenarios.c.id == published.scenario_id,
    ON_ITS_SCENARIO,
    _pending.person_id == published.person_id,
)


def pending_on(db: Connection, scenario_ids: Collection[int]) -> Sequence[Choice]:
    """Loads pending rows in the shape of choices, with negative ids so that none collides."""
    listed = select(
        _pending.recorded_by,
        true().label("unaccepted"),
        (-_pending.id).label("id"),
        scenarios.c.id.label("scenario_id"),
        *_pending["person_id", "choice", "decided_at", "dated", "recorded_at"],
    ).join_from(scenarios, pending_choices, ON_ITS_SCENARIO)
    return db.execute(listed.where(scenarios.c.id.in_(scenario_ids))).all()


def votes_of(
    admin_id: int, stored: Sequence[Choice], pending: Sequence[Choice], earlier: Mapping[int, Vote]
) -> list[Vote]:
    """Returns an admin's rows on one scenario as votes. `earlier` has the published ones."""
    named, unnamed = batches.uploaded_by(admin_id), batches.pending_from(admin_id)
    with_a_choice = {one.person_id for one in stored}
    current = []
    for one in (*stored, *(one for one in pending if one.person_id not in with_a_choice)):
        if one.recorded_by != admin_id:
            continue
        if one.person_id == admin_id or (one.unaccepted and one.person_id in with_a_choice):
            current.append(copy_of(one, named))
        elif one.person_id not in earlier or earlier[one.person_id].batch == unnamed:
            current.append(copy_of(one, unnamed))
    return current


def remove_name(db: Connection, person_id: int, scenario_id: int, *, for_good: bool) -> None:
    """Makes an uploaded vote count only in totals, when its choice becomes pending."""
    kind = batches.MERGED if for_good else batches.PENDING
    db.execute(
        update(published_votes)
        .filter_by(person_id=person_id, scenario_id=scenario_id)
        .where(published.batch.startswith(batches.UPLOADED))
        .values(batch=func.replace(published.batch, batches.UPLOADED, kind))
    )


def remove_declined(db: Connection, among: ColumnElement[bool]) -> set[Pair]:
    """Unpublishes the unnamed votes that their person declined or replaced, and returns them."""
    is_accepted = exists().where(
        OF_THE_CHOICE,
        choices.c.recorded_by != choices.c.person_id,
        choices.c.choice == published.choice,
    )
    removal = delete(published_votes).where(among, IS_UNNAMED, ~IS_STILL_PENDING, ~is_accepted)
    gone = db.execute(removal.returning(published.person_id, published.scenario_id))
    return {(person_id, scenario_id) for person_id, scenario_id in gone}


def name_accepted(db: Connection, team_id: int, person_id: int) -> set[Pair]:
    """Moves a person's accepted votes into the uploader's batch, once none is still pending.

    They move together, since each one alone would reveal which colleagues agree with it.
    """
    in_team = votes.in_team(team_id)
    theirs = (published.person_id == person_id) & in_team
    unnamed = select(published.batch).where(theirs, published.batch.startswith(batches.PENDING))
    settled = set(db.scalars(unnamed)) - set(db.scalars(unnamed.where(IS_STILL_PENDING)))
    named: set[Pair] = set()
    for pending in settled:
        uploaded = pending.replace(batches.PENDING, batches.UPLOADED)
        upload = votes.where(db, in_team & published.batch.in_([pending, uploaded]))
        own = [vote for vote in upload if vote.person_id == person_id]
        accepted = {vote.scenario_id for vote in own if vote.batch == pending}
        if _hides_each_vote(upload, own, accepted):
            for part in chunks(accepted):
                those = theirs & published.scenario_id.in_(part)
                db.execute(update(published_votes).where(those).values(batch=uploaded))
            named |= {(person_id, scenario_id) for scenario_id in accepted}
    return named


def _hides_each_vote(upload: list[Vote], own: list[Vote], accepted: set[int]) -> bool:
    """Whether the person accepted the whole upload, or enough divided scenarios to hide each vote.

    Otherwise they could accept one divided row and four unanimous ones, and decline the rest.
    """
    if {vote.scenario_id for vote in own} == {vote.scenario_id for vote in upload}:
        return True
    divided = votes.divided_scenarios(upload) & accepted
    return len(divided) >= batches.divided_to_compare(votes.count_people(upload))
