"""Computes scores and comparisons from predictions, and writes their summary."""

from collections.abc import Collection

import numpy as np
from pydantic import BaseModel

from sync_hermes.api.evaluation import OWN_AGENT, OWN_MODEL, Comparison, Condition, Report, Score
from sync_hermes.api.forecasts import Finding
from sync_hermes.core.text import count_of
from sync_hermes.people.evaluation.outcomes import Scored
from sync_hermes.people.forecasts.model.scoring import FEWEST_CHOICES, calibration_error, estimate


class Figures(BaseModel):
    """The fields of a `Report` that are computed from snapshots alone."""

    conditions: dict[Condition, Score]
    headline: Comparison
    over_base: Comparison
    in_hindsight: int
    unscored: int
    unanswered: int


def figures_of(scored: Scored, conditions: Collection[Condition]) -> Figures:
    # An agent is not asked for B or D, and only its complete answers are stored.
    asked = (Condition.B, Condition.D) if Condition.B in conditions else conditions
    answered = np.all([scored.outcomes[condition].predicted for condition in asked], axis=0)
    return Figures(
        conditions={condition: _score(scored, condition) for condition in conditions},
        headline=_compare(scored, Condition.A, Condition.C),
        over_base=_compare(scored, Condition.BASE, Condition.B),
        in_hindsight=scored.in_hindsight,
        unscored=scored.unscored,
        unanswered=np.count_nonzero(~answered),
    )


def _score(scored: Scored, condition: Condition) -> Score:
    measured, *figures = scored.outcomes[condition]
    if not measured.any():
        return Score(n=0)
    hits, losses, confidences = (one[measured] for one in figures)
    accuracy = estimate(hits, scored.scenarios[measured].tolist())
    return Score(
        n=len(hits),
        accuracy=round(accuracy.mean, 4),
        low=round(max(0, accuracy.low), 4),
        high=round(min(1, accuracy.high), 4),
        log_loss=round(losses.mean(), 4),
        calibration_error=round(calibration_error(hits, confidences), 4),
    )


def _compare(scored: Scored, without: Condition, with_profile: Condition) -> Comparison:
    one, other = scored.outcomes[without], scored.outcomes[with_profile]
    both = one.predicted & other.predicted
    if not both.any():
        return Comparison(without=without, with_profile=with_profile, n=0)
    hits_without, losses_without = one.hits[both], one.losses[both]
    hits_with, losses_with = other.hits[both], other.losses[both]
    scenarios = scored.scenarios[both].tolist()
    lift = estimate(hits_with - hits_without, scenarios)
    gain = estimate(losses_without - losses_with, scenarios)
    return Comparison(
        without=without,
        with_profile=with_profile,
        n=len(scenarios),
        accuracy_without=round(hits_without.mean(), 4),
        accuracy_with=round(hits_with.mean(), 4),
        lift=round(lift.mean, 4),
        low=round(max(-1, lift.low), 4),
        high=round(min(1, lift.high), 4),
        verdict=lift.verdict,
        log_loss_gain=round(gain.mean, 4),
        log_loss_verdict=gain.verdict,
    )


def hide_small_samples(report: Report) -> None:
    """Hides scores over few choices, and rounds the log losses and calibration errors.

    Base rates come from colleagues' votes, which a small sample or a loss's last digits would
    reveal.
    """
    for score in report.conditions.values():
        score.log_loss, score.calibration_error = (
            _coarse(score.log_loss),
            _coarse(score.calibration_error),
        )
    for one in (report.headline, report.over_base):
        one.log_loss_gain = _coarse(one.log_loss_gain)
    for condition, score in report.conditions.items():
        if score.n < FEWEST_CHOICES:
            report.conditions[condition] = Score(n=score.n)
    report.headline, report.over_base = (
        Comparison(without=one.without, with_profile=one.with_profile, n=one.n)
        if one.n < FEWEST_CHOICES
        else one
        for one in (report.headline, report.over_base)
    )


def _coarse(figure: float | None) -> float | None:
    return figure and round(figure, 2)


def summary_of(
    headline: Comparison, over_base: Comparison, predictor: str, gaps: str, *, of_team: bool
) -> str:
    """Summarises condition A against C, or the base rates against B if too few have context."""
    shown = over_base if headline.verdict is Finding.TOO_FEW and over_base.n else headline
    if shown.verdict is Finding.TOO_FEW:
        return (
            f"With {count_of(shown.n, 'choice')} predicted, there are too few to tell: it takes "
            f"{FEWEST_CHOICES} choices, and five scenarios.{gaps}"
        )
    whose, profile, whom = (
        ("the team's", "a person's", "them") if of_team else ("your", "your", "you")
    )
    sentences = [
        f"Over {shown.n:,} of {whose} choices, an agent with {profile} profile predicts {whom} "
        f"{shown.accuracy_with:.0%} of the time, against {shown.accuracy_without:.0%} without.",
        _significance(shown),
    ]
    if shown is over_base:
        covered = "too few of them" if headline.n else "none of them"
        sentences.append(f"That is against base rates, since personal context covers {covered}.")
    return " ".join([*sentences, f"The agent here is {_agent(predictor)}."]) + gaps


def hindsight_of(count: int) -> str:
    """Returns a warning about hindsight to append to a summary, or an empty string."""
    choices = count_of(count, "choice")
    return (
        f" What A and C knew may be younger than {choices}, which flatters both." if count else ""
    )


def _agent(predictor: str) -> str:
    kind, _, model = predictor.partition(":")
    if kind == OWN_AGENT:
        return f"your own, with {model} and its own memory"
    return "Sync's own model" if kind == OWN_MODEL else model


def gaps_of(pending: int, unscored: int, unanswered: int) -> str:
    """Returns a sentence on what the figures leave out, to append to a summary."""
    counted = {
        "yet to be replayed": pending,
        "with no known options": unscored,
        "unanswered by the LLM": unanswered,
    }
    gaps = [f"{count_of(count, 'choice')} {why}" for why, count in counted.items() if count]
    return f" Not counted: {', '.join(gaps)}." if gaps else ""


def _significance(shown: Comparison) -> str:
    interval = (
        f"95% interval {100 * (shown.low or 0):+.1f} to {100 * (shown.high or 0):+.1f} points"
    )
    if shown.verdict is Finding.BETTER:
        return f"That gain is beyond chance ({interval})."
    if (shown.high or 0) < 0:
        return f"The profile makes it worse, beyond chance ({interval})."
    if shown.log_loss_verdict is Finding.BETTER:
        return f"That is no gain beyond chance ({interval}), though its probabilities are better."
    return f"The profile adds nothing beyond chance ({interval})."
