"""Publishes self-recorded votes, new or changed, once enough of them wait on a scenario."""

from collections import Counter, defaultdict
from collections.abc import Collection

from sqlalchemy import ColumnElement, Connection, func, select, update

from sync_hermes.access.call import Call
from sync_hermes.access.permissions import has_had_credentials
from sync_hermes.access.tables import members, people
from sync_hermes.core.sql import chunks
from sync_hermes.people.choices.models import Pair
from sync_hermes.people.choices.tables import choices, scenarios
from sync_hermes.people.editions import batches, store, votes
from sync_hermes.people.editions.store import IS_PUBLISHED, published
from sync_hermes.people.editions.tables import published_votes
from sync_hermes.people.editions.votes import Choice, Vote, copy_of

# Matches a choice that its own person recorded or accepted.
_IS_OWN = choices.c.recorded_by.is_not(None) & ~choices.c.unaccepted
_IS_NEW = _IS_OWN & ~IS_PUBLISHED
_IS_CHANGED = _IS_OWN & IS_PUBLISHED.where(published.choice.is_distinct_from(choices.c.choice))


def size(db: Connection, team_id: int) -> int:
    """Returns the team's quorum. Former members count, so an admin cannot lower it by removals."""
    voters = select(choices.c.person_id).join(scenarios).where(scenarios.c.team_id == team_id)
    everyone = voters.union(select(members.c.person_id).filter_by(team_id=team_id))
    counted = select(func.count()).select_from(people).where(people.c.id.in_(everyone))
    return batches.quorum_of(
        db.execute(counted).scalar_one(),
        db.execute(counted.where(has_had_credentials())).scalar_one(),
    )


def is_reached(db: Connection, team_id: int, scenario_ids: Collection[int]) -> bool:
    return any(_with_quorum(db, team_id, scenario_ids, kind) for kind in (_IS_NEW, _IS_CHANGED))


def publish(call: Call, team_id: int) -> set[Pair]:
    db = call.db
    new = [copy_of(one, None) for one in _due(db, team_id, _IS_NEW)]
    changed = _changed_votes(db, _due(db, team_id, _IS_CHANGED))
    if not (new or changed):
        return set()
    votes.save(db, new + changed)
    store.advance(call, team_id)
    _close_batch(db, team_id)
    for batch in {vote.batch for vote in changed}:
        # Skip uploads: the uploader could work out each change by comparing with made-up people.
        if batch and not batches.uploader_of(batch):
            _compare_by_changes(db, team_id, batch)
    return {(vote.person_id, vote.scenario_id) for vote in new + changed}


def _due(db: Connection, team_id: int, kind: ColumnElement[bool]) -> list[Choice]:
    in_team = db.scalars(select(scenarios.c.id).filter_by(team_id=team_id)).all()
    return [
        one
        for part in chunks(_with_quorum(db, team_id, in_team, kind))
        for one in votes.choices_where(db, choices.c.scenario_id.in_(part) & kind)
    ]


def _with_quorum(
    db: Connection, team_id: int, scenario_ids: Collection[int], kind: ColumnElement[bool]
) -> list[int]:
    counted = select(choices.c.scenario_id, func.count()).group_by(choices.c.scenario_id)
    waiting = [
        row
        for part in chunks(scenario_ids)
        for row in db.execute(counted.where(choices.c.scenario_id.in_(part), kind))
        if row[1] > 1
    ]
    quorum = size(db, team_id) if waiting else 0
    return [scenario_id for scenario_id, count in waiting if count >= quorum]


def _changed_votes(db: Connection, due: list[Choice]) -> list[Vote]:
    """Returns the changed votes. Totals use the new choice, but a batch still compares the old."""
    earlier = votes.on_scenarios(db, {one.scenario_id for one in due})
    by_pair = {(vote.person_id, vote.scenario_id): vote for vote in earlier}
    changed = []
    for one in due:
        old = by_pair[one.person_id, one.scenario_id]
        vote = copy_of(one, old.batch)
        changed.append(vote._replace(compared=old.compared) if old.batch else vote)
    return changed


def _compare_by_changes(db: Connection, team_id: int, batch: str) -> None:
    """Starts comparing a person by their changed votes, once there are enough to hide each one.

    Every pair with that person must share enough changed, divided scenarios. A single change would
    show for each colleague whether they agree with it, however many others changed their votes.
    """
    in_batch = votes.where(db, votes.in_team(team_id) & (published.batch == batch))
    divided = votes.divided_scenarios(in_batch)
    needed = batches.divided_to_compare(votes.count_people(in_batch))
    voters, outdated = defaultdict[int, list[int]](list), defaultdict[int, list[Vote]](list)
    for vote in in_batch:
        voters[vote.scenario_id].append(vote.person_id)
        if vote.compared != vote.choice:
            outdated[vote.person_id].append(vote)
    for theirs in outdated.values():
        ids = {vote.scenario_id for vote in theirs}
        shared = Counter(other for id_ in ids & divided for other in voters[id_])
        if all(shared[other] >= needed for id_ in ids for other in voters[id_]):
            votes.save(db, [vote._replace(compared=vote.choice) for vote in theirs])


def _close_batch(db: Connection, team_id: int) -> None:
    """Puts the unbatched votes in a new batch, once they cover enough divided scenarios."""
    is_open = published.batch.is_(None) & votes.in_team(team_id)
    unbatched = votes.where(db, is_open)
    needed = batches.divided_to_close(votes.count_people(unbatched))
    if len(votes.divided_scenarios(unbatched)) >= needed:
        batch = batches.voted_in(store.edition_of(db, team_id).number)
        db.execute(update(published_votes).where(is_open).values(batch=batch))
