"""Loads, saves and counts rows of `published_votes`."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, select

from sync_hermes.core.sql import chunks, upsert
from sync_hermes.people.choices.tables import choices, scenarios
from sync_hermes.people.editions import batches
from sync_hermes.people.editions.store import published
from sync_hermes.people.editions.tables import published_votes

Choice = Row[*tuple[Any, ...]]


class Vote(NamedTuple):
    """A row of `published_votes`."""

    choice_id: int
    scenario_id: int
    person_id: int
    choice: str | None
    decided_at: datetime
    dated: bool
    recorded_at: datetime
    compared: str | None
    batch: str | None


def choices_where(db: Connection, condition: ColumnElement[bool]) -> Sequence[Choice]:
    listed = select(*choices.c[("recorded_by", "unaccepted", "id", *Vote._fields[1:-2])])
    return db.execute(listed.where(condition)).all()


def copy_of(choice: Choice, batch: str | None) -> Vote:
    return Vote._make((*choice[2:], choice.choice, batch))


def where(db: Connection, condition: ColumnElement[bool]) -> list[Vote]:
    listed = select(*published[Vote._fields]).where(condition)
    return [Vote._make(row) for row in db.execute(listed)]


def on_scenarios(db: Connection, ids: Collection[int]) -> list[Vote]:
    return [vote for part in chunks(ids) for vote in where(db, published.scenario_id.in_(part))]


def in_team(team_id: int) -> ColumnElement[bool]:
    return published.scenario_id.in_(select(scenarios.c.id).filter_by(team_id=team_id))


def save(db: Connection, votes: Collection[Vote]) -> None:
    for part in chunks(votes):
        upsert(db, published_votes, ["scenario_id", "person_id"], [one._asdict() for one in part])


def divided_scenarios(votes: Iterable[Vote]) -> set[int]:
    tallies = defaultdict[int, Counter[str | None]](Counter)
    for vote in votes:
        tallies[vote.scenario_id][vote.choice] += 1
    return {id_ for id_, tally in tallies.items() if batches.is_tally_divided(tally.values())}


def count_people(votes: Iterable[Vote]) -> int:
    return len({vote.person_id for vote in votes})
