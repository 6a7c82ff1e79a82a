"""Loads a team's choices as votes, and loads and saves its fitted weights."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Connection, Row, Select, func, select

from sync_hermes.core.sql import chunks, upsert
from sync_hermes.people.choices.models import Scenario
from sync_hermes.people.choices.store import IN_ORDER
from sync_hermes.people.choices.tables import choices, scenarios
from sync_hermes.people.editions.store import IN_PUBLISHED_ORDER, published
from sync_hermes.people.editions.tables import published_votes
from sync_hermes.people.forecasts.model.ballots import Ballot, Option, Vote, spelling_of
from sync_hermes.people.forecasts.model.fitting import Fit
from sync_hermes.people.forecasts.tables import forecast_fits, option_readings
from sync_hermes.people.signals.extraction import topic_text
from sync_hermes.people.signals.store import team_reasons, vectors_in
from sync_hermes.people.signals.tables import scenario_readings

_Rows = Sequence[Row[*tuple[Any, ...]]]

# A forecast uses at most this many of the latest choices and scenarios.
REMEMBERED_CHOICES = 100_000
REMEMBERED_SCENARIOS = 2_000


def count_choices(db: Connection, team_id: int) -> int:
    counted = select(func.count()).join_from(choices, scenarios)
    return db.execute(counted.where(scenarios.c.team_id == team_id)).scalar_one()


def load_votes(
    db: Connection, team_id: int, until: int | None = None, more: int = 0
) -> tuple[list[Vote], list[Vote]]:
    """Loads the latest of the team's first `until` choices, and the `more` that follow them."""
    until = count_choices(db, team_id) if until is None else until
    start = max(0, until - REMEMBERED_CHOICES)
    rows = db.execute(_in_order(team_id).offset(start).limit(until - start + more)).all()
    return _votes(db, team_id, rows[: until - start], rows[until - start :])


def count_published(db: Connection, team_id: int) -> int:
    counted = select(func.count()).join_from(published_votes, scenarios)
    return db.execute(counted.where(scenarios.c.team_id == team_id)).scalar_one()


def load_published(db: Connection, team_id: int) -> tuple[list[Vote], dict[int, str | None]]:
    """Loads the team's latest published votes, and the batch of each by choice id."""
    rows = db.execute(
        select(*published["choice_id", "person_id", "scenario_id", "choice", "decided_at", "batch"])
        .join_from(published_votes, scenarios)
        .where(scenarios.c.team_id == team_id)
        .order_by(*(column.desc() for column in IN_PUBLISHED_ORDER))
        .limit(REMEMBERED_CHOICES)
    ).all()
    return _votes(db, team_id, rows[::-1])[0], {row[0]: row[5] for row in rows}


def load_own(db: Connection, team_id: int, person_id: int) -> list[Vote]:
    rows = db.execute(_in_order(team_id).where(choices.c.person_id == person_id)).all()
    return _votes(db, team_id, rows[-REMEMBERED_CHOICES:])[0]


def _in_order(team_id: int) -> Select[*tuple[Any, ...]]:
    return (
        select(*choices.c["id", "person_id", "scenario_id", "choice", "decided_at"])
        .join_from(choices, scenarios)
        .where(scenarios.c.team_id == team_id)
        .order_by(*IN_ORDER)
    )


def _votes(
    db: Connection, team_id: int, earlier: _Rows, later: _Rows = ()
) -> tuple[list[Vote], list[Vote]]:
    latest = [*dict.fromkeys(row[2] for row in reversed(earlier))][:REMEMBERED_SCENARIOS]
    remembered = set(latest)
    ballots = load_ballots(db, remembered | {row[2] for row in later})
    signals = {one.choice_id: tuple(one.quotes) for one in team_reasons(db, team_id)}

    def votes(rows: _Rows, among: Collection[int]) -> list[Vote]:
        found = []
        for id_, person_id, scenario_id, choice, decided_at, *_ in rows:
            # A read holds no lock, so a choice may have been deleted between these queries.
            ballot, options = ballots.get(scenario_id, (None, {}))
            if ballot and scenario_id in among and choice in options:
                at, shown = decided_at.timestamp(), signals.get(id_, ())
                found.append(Vote(id_, person_id, ballot, options[choice], at, shown))
        return found

    return votes(earlier, remembered), votes(later, ballots)


def load_ballots(
    db: Connection, scenario_ids: Collection[int]
) -> dict[int, tuple[Ballot, dict[str, Option]]]:
    """Loads each scenario's ballot, and all its options by text, including written-in ones."""
    listed = select(
        scenarios,
        *scenario_readings.c["vector", "stances"],
        option_readings.c.options.label("read_options"),
        option_readings.c.vectors,
    ).select_from(scenarios.join(scenario_readings).join(option_readings))
    ballots = {}
    for part in chunks(scenario_ids):
        for row in db.execute(listed.where(scenarios.c.id.in_(part))):
            options = {
                text: Option.of(text, meaning, row.stances.get(text, ()))
                for text, meaning in zip(row.read_options, vectors_in(row.vectors), strict=True)
            }
            [meaning], spelling = vectors_in(row.vector), spelling_of(topic_text(Scenario.of(row)))
            stated = tuple(options[text] for text in row.options if text in options)
            ballots[row.id] = Ballot(row.id, meaning, spelling, stated), options
    return ballots


def load_fit(db: Connection, team_id: int) -> Fit | None:
    stored = db.scalar(select(forecast_fits.c.fit).filter_by(team_id=team_id))
    return Fit.model_validate(stored) if stored else None


def choices_at_last_fit(db: Connection, team_id: int) -> int:
    return int(db.scalar(select(forecast_fits.c.choices).filter_by(team_id=team_id)) or 0)


def save_fit(db: Connection, team_id: int, choices: int, fit: Fit | None) -> None:
    row = {"team_id": team_id, "choices": choices, "fit": fit and fit.model_dump(mode="json")}
    upsert(db, forecast_fits, ["team_id"], [row])
