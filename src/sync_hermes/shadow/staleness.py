"""Which snapshots no longer match the choices. Recording only marks them; the replay mends."""

from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, func, select, update

from sync_hermes.access.call import Call
from sync_hermes.api.shadow import OWN_MODEL, REPLAY_CHOICES
from sync_hermes.choices.models import Change, Plan
from sync_hermes.choices.tables import choices
from sync_hermes.core.sql import chunks, upsert
from sync_hermes.ledger import jobs
from sync_hermes.shadow.tables import kept_figures, replays, snapshots
from sync_hermes.signals.store import teams_chosen_in

NEVER = datetime(9000, 1, 1, tzinfo=UTC)


class Mark(NamedTuple):
    stale_from: datetime
    generation: int


class Stamp(NamedTuple):
    """Of a predictor's snapshots. While the mark stands they are only added, so a count tells."""

    mark: Mark
    current: int

    def __str__(self) -> str:
        return f"{self.mark.generation} {self.mark.stale_from.isoformat()} {self.current}"


class ShadowLearner:
    def __init__(self, call: Call) -> None:
        self._call = call

    def study(self, plan: Plan) -> None:
        """There is nothing to read: the work is the job's."""

    def learn(self, change: Change) -> None:
        db, team_id = self._call.db, change.team_id
        mark = mark_of(db, team_id)
        if change.reread:  # What an LLM was told and what it answered stay true, and were paid for.
            db.execute(delete(snapshots).filter_by(team_id=team_id, predictor=OWN_MODEL))
            _save(db, team_id, mark._replace(generation=mark.generation + 1))
        elif (earliest := _earliest(db, change)) < NEVER:
            _save(db, team_id, mark._replace(stale_from=min(earliest, mark.stale_from)))
            if change.deleted:
                drop_stale(db, team_id)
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
    """Every snapshot holds all the team's earlier choices, if only in its base rates."""
    stale_from, generation = mark_of(db, team_id)
    db.execute(
        delete(snapshots).filter_by(team_id=team_id).where(snapshots.c.decided_at >= stale_from)
    )
    _save(db, team_id, Mark(NEVER, generation + 1))


def prune_before(db: Connection, team_id: int, before: datetime) -> int:
    old = delete(snapshots).filter_by(team_id=team_id).where(snapshots.c.decided_at < before)
    if pruned := db.execute(old).rowcount:
        stale_from, generation = mark_of(db, team_id)
        _save(db, team_id, Mark(stale_from, generation + 1))
        db.execute(update(replays).filter_by(team_id=team_id).values(pruned_before=before))
    return pruned


def is_unpruned(team_id: int) -> ColumnElement[bool]:
    """Of a choice."""
    since = select(replays.c.pruned_before).filter_by(team_id=team_id).scalar_subquery()
    return since.is_(None) | (choices.c.decided_at >= since)


def drop_of_person(call: Call) -> None:
    call.db.execute(delete(snapshots).filter_by(person_id=call.person.id))
    start_over_for_person(call)


def start_over_for_person(call: Call) -> None:
    """Has their missing snapshots made, and makes void what a replay is working on right now."""
    for team_id in sorted(teams_chosen_in(call.db, [call.person.id])):
        mark = mark_of(call.db, team_id)
        _save(call.db, team_id, mark._replace(generation=mark.generation + 1))
        jobs.enqueue_once(call, REPLAY_CHOICES.name, team_id)


def _earliest(db: Connection, change: Change) -> datetime:
    """A scenario that is described anew is another question for all who have answered it."""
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
    # Their stamp no longer fits, and what was deleted is not to live on in them.
    db.execute(delete(kept_figures).filter_by(team_id=team_id))
