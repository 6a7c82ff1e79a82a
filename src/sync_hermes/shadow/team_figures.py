"""A team's figures are computed once for each state of its snapshots, and kept.

A change to how they are computed needs a new `METHOD` in `app/relearning.py`.
"""

from sqlalchemy import select

from sync_hermes.access.call import Call
from sync_hermes.access.directory import lock_tenant
from sync_hermes.api.shadow import CalibrationBin, Condition, TrendPoint
from sync_hermes.core.sql import upsert
from sync_hermes.shadow.curves import calibration_of, trend_of
from sync_hermes.shadow.reporting import Figures, figures_of
from sync_hermes.shadow.scored import load_scored
from sync_hermes.shadow.staleness import Stamp, stamp_of
from sync_hermes.shadow.tables import kept_figures, snapshots


class TeamFigures(Figures):
    calibration: dict[Condition, list[CalibrationBin]]
    trend: list[TrendPoint]


def team_figures(call: Call, predictor: str, stamp: Stamp) -> TeamFigures:
    """It computes with no lock held, and keeps what is still true."""
    which = {"team_id": call.team.id, "predictor": predictor, "stamp": str(stamp)}
    if body := call.db.scalar(select(kept_figures.c.body).filter_by(**which)):
        return TeamFigures.model_validate_json(body)
    scored = load_scored(call.db, predictor, snapshots.c.team_id == call.team.id)
    figures = TeamFigures(
        **dict(figures_of(scored, Condition)),
        calibration={name: calibration_of(one) for name, one in scored.outcomes.items()},
        trend=trend_of(scored),
    )
    lock_tenant(call)
    if stamp_of(call.db, call.team.id, predictor) == stamp:
        row = {**which, "body": figures.model_dump_json().encode()}
        upsert(call.db, kept_figures, ["team_id", "predictor"], [row])
    return figures
