"""Tracks which snapshots are out of date. Recording marks them, and the replay job remakes them."""

from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, func, select, tuple_, update

from sync_hermes.access.call import Call
from sync_hermes.api.evaluation import OWN_MODEL, REPLAY_CHOICES
from sync_hermes.core.sql import chunks, upsert
from sync_hermes.people.choices.models import Change, Plan
from sync_hermes.people.choices.tables import choices
from sync_hermes.people.evaluation.tables import IS_BY_AGENT, kept_figures, replays, snapshots
from sync_hermes.people.signals.store import teams_chosen_in
from sync_hermes.work.ledger import jobs

NEVER = datetime(9000, 1, 1, tzinfo=UTC)


class Mark(NamedTuple):
    stale_from: datetime
    generation: int


class Stamp(NamedTuple):
    """Identifies the state of a predictor's snapshots.

    While the mark is unchanged, snapshots are only added, so their count is enough.
    """

    mark: Mark
    current: int

    def __str__(self) -> str:
        return f"{self.mark.generation} {self.mark.stale_from.isoformat()} {self.current}"


class EvaluationLearner:
    def __init__(self, call: Call) -> None:
        self._call = call

    def study(self, plan: Plan) -> None:
        """Needs no preparation, since the replay job does the slow work."""

    def learn(self, change: Change) -> None:
        db, team_id = self._call.db, change.team_id
        if change.published:
            _drop_made_alone(self._call, change)
        mark = mark_of(db, team_id)
        if change.reread:  # An LLM's predictions are still valid, and cost money, so they stay.
            db.execute(delete(snapshots).filter_by(team_id=team_id, predictor=OWN_MODEL))
            _save(db, team_id, mark._replace(generation=mark.generation + 1))
        elif (earliest := _earliest(db, change)) < NEVER:
            _save(db, team_id, mark._replace(stale_from=min(earliest, mark.stale_from)))
            _drop_outdated_by_agents(db, change)
            if change.deleted:
                drop_stale(db, team_id)
                _drop_using_deleted(self._call, change, earliest)
        else:
            return
        jobs.enqueue_once(self._call, REPLAY_CHOICES.name, team_id)


def mark_of(db: Connection, team_id: int) -> Mark:
    row = db.execute(select(replays).filter_by(team_id=team_id)).first()
    return Mark(row.stale_from or NEVER, row.generation) if row else Mark(NEVER, 0)


def stamp_of(db: Connection, team_id: int, predictor: str) -> Stamp:
    mark = mark_of(db, team_id)
    counted = select(func.count()).select_from(snapshots)
    current = counted.filter_by(team_id=team_id, predictor=predictor).where(
        snapshots.c.decided_at < mark.stale_from
    )
    return Stamp(mark, db.execute(current).scalar_one())


def drop_stale(db: Connection, team_id: int) -> None:
    """Deletes all snapshots from the stale date on, since each depends on every earlier choice."""
    stale_from, generation = mark_of(db, team_id)
    replayed = delete(snapshots).filter_by(team_id=team_id).where(~IS_BY_AGENT)
    db.execute(replayed.where(snapshots.c.decided_at >= stale_from))
    _save(db, team_id, Mark(NEVER, generation + 1))


def prune_before(db: Connection, team_id: int, before: datetime) -> int:
    old = delete(snapshots).filter_by(team_id=team_id).where(snapshots.c.decided_at < before)
    if pruned := db.execute(old).rowcount:
        stale_from, generation = mark_of(db, team_id)
        _save(db, team_id, Mark(stale_from, generation + 1))
        db.execute(update(replays).filter_by(team_id=team_id).values(pruned_before=before))
    return pruned


def is_unpruned(team_id: int | ColumnElement[int]) -> ColumnElement[bool]:
    """Matches the choices that are recent enough to have snapshots."""
    since = select(replays.c.pruned_before).where(replays.c.team_id == team_id).scalar_subquery()
    return since.is_(None) | (choices.c.decided_at >= since)


def drop_of_person(call: Call, *which: ColumnElement[bool]) -> None:
    call.db.execute(delete(snapshots).filter_by(person_id=call.person.id).where(*which))
    start_over_for_person(call)


def start_over_for_person(call: Call) -> None:
    """Queues a replay of each team of the call's person, and invalidates any in progress."""
    for team_id in sorted(teams_chosen_in(call.db, [call.person.id])):
        _start_over(call, team_id)


def _start_over(call: Call, team_id: int) -> None:
    mark = mark_of(call.db, team_id)
    _save(call.db, team_id, mark._replace(generation=mark.generation + 1))
    jobs.enqueue_once(call, REPLAY_CHOICES.name, team_id)


def _drop_made_alone(call: Call, change: Change) -> None:
    """Deletes the snapshots of newly published choices, which were predicted without teammates."""
    own_model = delete(snapshots).filter_by(team_id=change.team_id, predictor=OWN_MODEL)
    for pairs in chunks(change.published, 500):
        call.db.execute(
            own_model.where(tuple_(*snapshots.c["person_id", "scenario_id"]).in_(pairs))
        )
    _start_over(call, change.team_id)


def _drop_outdated_by_agents(db: Connection, change: Change) -> None:
    """Deletes agents' predictions for choices that were replaced or whose scenario changed."""
    by_agents = delete(snapshots).filter_by(team_id=change.team_id).where(IS_BY_AGENT)
    for pairs in chunks(change.replaced, 500):
        db.execute(by_agents.where(tuple_(*snapshots.c["person_id", "scenario_id"]).in_(pairs)))
    for ids in chunks(change.changed_scenario_ids):
        db.execute(by_agents.where(snapshots.c.scenario_id.in_(ids)))


def _drop_using_deleted(call: Call, change: Change, since: datetime) -> None:
    """Deletes, in all teams, LLM and agent predictions that may have seen the deleted choices."""
    people = {person_id for person_id, _ in change.deleted}
    later = (snapshots.c.predictor != OWN_MODEL) & (snapshots.c.decided_at >= since)
    for part in chunks(people):
        call.db.execute(delete(snapshots).where(later, snapshots.c.person_id.in_(part)))
    for team_id in sorted(teams_chosen_in(call.db, people) - {change.team_id}):
        _start_over(call, team_id)


def _earliest(db: Connection, change: Change) -> datetime:
    """Returns the earliest date affected. A changed scenario affects all of its choices."""
    first = select(func.min(choices.c.decided_at))
    times = [
        db.scalar(first.where(choices.c.scenario_id.in_(part)))
        for part in chunks(change.changed_scenario_ids)
    ]
    return min(filter(None, [change.earliest, *times]), default=NEVER)


def _save(db: Connection, team_id: int, mark: Mark) -> None:
    stale_from = mark.stale_from if mark.stale_from < NEVER else None
    row = {"team_id": team_id, "stale_from": stale_from, "generation": mark.generation}
    upsert(db, replays, ["team_id"], [row])
    # The cached figures are out of date, and may reflect deleted choices.
    db.execute(delete(kept_figures).filter_by(team_id=team_id))
