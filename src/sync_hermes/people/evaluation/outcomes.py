"""Loads stored predictions as arrays of outcomes, from which every report is computed."""

from collections.abc import Sequence
from datetime import datetime
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic_core import from_json
from sqlalchemy import ColumnElement, Connection, Text, cast, or_, select

from sync_hermes.api.evaluation import Condition
from sync_hermes.people.choices.tables import choices
from sync_hermes.people.evaluation.tables import IS_BY_AGENT, contexts, replays, snapshots
from sync_hermes.people.forecasts.model.ballots import Floats

Mask = NDArray[np.bool_]


class Outcomes(NamedTuple):
    """One condition's results for each choice. The figures are 0 where it predicted nothing."""

    predicted: Mask
    hits: Floats  # Options that tie for most likely share one hit.
    losses: Floats
    confidences: Floats


class Scored(NamedTuple):
    # One entry for each choice, oldest first.
    scenarios: NDArray[np.int64]
    times: Sequence[datetime]
    outcomes: dict[Condition, Outcomes]
    # Counts of choices.
    in_hindsight: int
    unscored: int


def load_scored(db: Connection, predictor: str, whose: ColumnElement[bool]) -> Scored:
    """Loads and scores a predictor's snapshots, leaving out stale ones."""
    late = ~choices.c.dated | (contexts.c.set_at > choices.c.decided_at)
    stale_from = replays.c.stale_from
    rows = db.execute(
        select(
            *snapshots.c["taken", "scenario_id", "decided_at"],
            cast(snapshots.c.predictions, Text),  # Parsed below in one call, which is faster.
            snapshots.c.in_hindsight | (snapshots.c.context_id.is_not(None) & late),
        )
        .select_from(snapshots.join(choices).outerjoin(contexts))
        .join(replays, replays.c.team_id == snapshots.c.team_id)
        .where(whose, snapshots.c.predictor == predictor)
        .where(or_(IS_BY_AGENT, stale_from.is_(None), snapshots.c.decided_at < stale_from))
        .order_by(*snapshots.c["decided_at", "choice_id"])
    ).all()
    scored = [row for row in rows if row[0] is not None]
    taken, scenarios, times, texts, flags = zip(*scored, strict=True) if scored else [()] * 5
    predictions = from_json(f"[{','.join(texts)}]")
    outcomes = {
        condition: _outcomes([one.get(condition.value, ()) for one in predictions], taken)
        for condition in Condition
    }
    return Scored(
        np.array(scenarios, int), times, outcomes, sum(map(bool, flags)), len(rows) - len(scored)
    )


def _outcomes(probabilities: Sequence[Sequence[float]], taken: Sequence[int]) -> Outcomes:
    """A vectorised `outcome_of` for all choices."""
    sizes = np.fromiter(map(len, probabilities), int)
    predicted, figures = sizes > 0, np.zeros((3, len(sizes)))
    if predicted.any():
        flat = np.fromiter(chain.from_iterable(probabilities), float)
        starts = (np.cumsum(sizes) - sizes)[predicted]
        given, top = flat[starts + np.array(taken)[predicted]], np.maximum.reduceat(flat, starts)
        ties = np.add.reduceat(flat == np.repeat(top, sizes[predicted]), starts)
        figures[:, predicted] = (given == top) / ties, -np.log(given), top
    return Outcomes(predicted, *figures)
