"""Computes a team's scores, calibration and trend, and caches them until its snapshots change.

A change to how they are computed needs a new `METHOD` in `app/relearning.py`.
"""

from datetime import UTC, datetime, time
from itertools import pairwise
from math import ceil

import numpy as np
from sqlalchemy import ColumnElement, false, select, true

from sync_hermes.access.call import Call
from sync_hermes.access.directory import lock_tenant
from sync_hermes.api.evaluation import CalibrationBin, Condition, TrendPoint
from sync_hermes.core.sql import upsert
from sync_hermes.people.editions.store import IS_PUBLISHED, edition_of
from sync_hermes.people.evaluation.outcomes import Outcomes, Scored, load_scored
from sync_hermes.people.evaluation.reports import Figures, figures_of
from sync_hermes.people.evaluation.staleness import Stamp, stamp_of
from sync_hermes.people.evaluation.tables import kept_figures, published_figures, snapshots
from sync_hermes.people.forecasts.model.scoring import FEWEST_CHOICES

_BINS = 10
_MOST_PERIODS = 12


class TeamFigures(Figures):
    calibration: dict[Condition, list[CalibrationBin]]
    trend: list[TrendPoint]


def team_figures(call: Call, predictor: str, stamp: Stamp) -> TeamFigures:
    """Returns the current figures. It computes without a lock, and caches only if still valid."""
    which = {"team_id": call.team.id, "predictor": predictor, "stamp": str(stamp)}
    if body := call.db.scalar(select(kept_figures.c.body).filter_by(**which)):
        return TeamFigures.model_validate_json(body)
    figures = _figures(call, predictor, true())
    lock_tenant(call)
    if stamp_of(call.db, call.team.id, predictor) == stamp:
        row = {**which, "body": figures.model_dump_json().encode()}
        upsert(call.db, kept_figures, ["team_id", "predictor"], [row])
    return figures


def edition_figures(call: Call, predictor: str, stamp: Stamp, is_replayed: bool) -> TeamFigures:
    """Returns an admin's figures: for published choices, fixed at an edition's first full replay.

    Figures that followed the admin's own writes, or a half-done replay, would reveal single votes.
    """
    number = edition_of(call.db, call.team.id).number
    which = {"team_id": call.team.id, "predictor": predictor, "edition": number}
    kept = select(published_figures.c.body).filter_by(**which)
    if is_replayed and not call.db.scalar(kept):
        body = _figures(call, predictor, IS_PUBLISHED).model_dump_json().encode()
        lock_tenant(call)
        if stamp_of(call.db, call.team.id, predictor) == stamp and not call.db.scalar(kept):
            upsert(call.db, published_figures, ["team_id", "predictor"], [{**which, "body": body}])
    if stored := call.db.scalar(kept):
        return TeamFigures.model_validate_json(stored)
    return _figures(call, predictor, false())


def calibration_of(outcomes: Outcomes) -> list[CalibrationBin]:
    """Bins accuracy by confidence. Small bins are merged: totals would reveal an omitted one."""
    hits, confidences = outcomes.hits[outcomes.predicted], outcomes.confidences[outcomes.predicted]
    tenths = np.minimum(confidences * _BINS, _BINS - 1).astype(int)
    bins, start = [], 0
    for end in range(1, _BINS + 1):
        inside, left = (tenths >= start) & (tenths < end), np.count_nonzero(tenths >= end)
        if inside.sum() >= FEWEST_CHOICES and not 0 < left < FEWEST_CHOICES:
            confidence, accuracy = (round(one[inside].mean(), 4) for one in (confidences, hits))
            bins.append(CalibrationBin(confidence=confidence, accuracy=accuracy, n=inside.sum()))
            start = end
    return bins


def trend_of(scored: Scored) -> list[TrendPoint]:
    count = len(scored.times)
    if count < FEWEST_CHOICES:
        return []
    # Use fixed boundaries. If they moved with each new choice, they would reveal old ones singly.
    size = FEWEST_CHOICES * ceil(count / FEWEST_CHOICES / _MOST_PERIODS)
    starts = list(range(0, count - FEWEST_CHOICES + 1, size))
    shown = {name: _accuracies(outcomes, starts) for name, outcomes in scored.outcomes.items()}
    return [
        TrendPoint(
            until=datetime.combine(scored.times[end - 1], time(23, 59, 59), UTC),
            n=end - start,
            accuracy={name: shown[name][at] for name in Condition if at in shown[name]},
        )
        for at, (start, end) in enumerate(pairwise([*starts, count]))
    ]


def _figures(call: Call, predictor: str, of_choices: ColumnElement[bool]) -> TeamFigures:
    scored = load_scored(call.db, predictor, (snapshots.c.team_id == call.team.id) & of_choices)
    return TeamFigures(
        **dict(figures_of(scored, list(Condition))),
        calibration={name: calibration_of(one) for name, one in scored.outcomes.items()},
        trend=trend_of(scored),
    )


def _accuracies(outcomes: Outcomes, starts: list[int]) -> dict[int, float]:
    """Returns the accuracy in each period that has enough predictions, by the period's index."""
    counts, hits = (np.add.reduceat(one, starts) for one in (outcomes.predicted, outcomes.hits))
    shown = np.flatnonzero(counts >= FEWEST_CHOICES).tolist()
    # Hide the smallest period too, if subtracting from the total would reveal a few choices.
    if shown and 0 < counts.sum() - counts[shown].sum() < FEWEST_CHOICES:
        shown.remove(min(shown, key=counts.__getitem__))
    return {at: round(hits[at] / counts[at], 4) for at in shown}
