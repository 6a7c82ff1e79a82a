"""A team's choices as votes, and its fitted weights."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, Row, func, select

from sync_hermes.choices.store import IN_ORDER, scenario_of
from sync_hermes.choices.tables import choices, scenarios
from sync_hermes.core.sql import chunks, upsert
from sync_hermes.forecasts.model.ballots import Ballot, Option, Vote, spelling_of
from sync_hermes.forecasts.model.fitting import Fit
from sync_hermes.forecasts.tables import forecast_fits, option_readings
from sync_hermes.signals.reading import topic_text
from sync_hermes.signals.store import team_reasons, vectors_in
from sync_hermes.signals.tables import scenario_readings

# A forecast rests on no more than these, the latest.
REMEMBERED_CHOICES = 100_000
REMEMBERED_SCENARIOS = 2_000


def count_choices(db: Connection, team_id: int) -> int:
    counted = select(func.count()).join_from(choices, scenarios)
    return db.execute(counted.where(scenarios.c.team_id == team_id)).scalar_one()


def load_votes(
    db: Connection, team_id: int, until: int | None = None, more: int = 0
) -> tuple[list[Vote], list[Vote]]:
    """What is remembered of the team's first `until` choices, and the `more` that follow them."""
    until = count_choices(db, team_id) if until is None else until
    start = max(0, until - REMEMBERED_CHOICES)
    rows = db.execute(
        select(*choices.c["id", "person_id", "scenario_id", "choice", "decided_at"])
        .join_from(choices, scenarios)
        .where(scenarios.c.team_id == team_id)
        .order_by(*IN_ORDER)
        .offset(start)
        .limit(until - start + more)
    ).all()
    earlier, later = rows[: until - start], rows[until - start :]
    latest = [*dict.fromkeys(row[2] for row in reversed(earlier))][:REMEMBERED_SCENARIOS]
    remembered = set(latest)
    ballots = load_ballots(db, remembered | {row[2] for row in later})
    signals = {one.choice_id: tuple(one.quotes) for one in team_reasons(db, team_id)}

    def votes(rows: list[Row[*tuple[Any, ...]]], among: Collection[int]) -> list[Vote]:
        found = []
        for id_, person_id, scenario_id, choice, decided_at in rows:
            # A read holds no lock, so a choice may have gone between these statements.
            ballot, options = ballots.get(scenario_id, (None, {}))
            if ballot and scenario_id in among and choice in options:
                at, shown = decided_at.timestamp(), signals.get(id_, ())
                found.append(Vote(id_, person_id, ballot, options[choice], at, shown))
        return found

    return votes(list(earlier), remembered), votes(list(later), ballots)


def load_ballots(
    db: Connection, scenario_ids: Collection[int]
) -> dict[int, tuple[Ballot, dict[str, Option]]]:
    """Each with all of its options by their text, those that were only taken too."""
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
            [meaning], spelling = vectors_in(row.vector), spelling_of(topic_text(scenario_of(row)))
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
