"""Describes a forecast and its reliability, in sentences that an agent can repeat."""

from sync_hermes.api.forecasts import Check, Finding
from sync_hermes.core.quoting import quoted
from sync_hermes.core.text import count_of
from sync_hermes.people.editions.store import AsOf
from sync_hermes.people.forecasts.forecaster import ForecastResult
from sync_hermes.people.forecasts.model.fitting import Weighting

UNSTATED = "no options are stated, so the odds hold only among the answers seen so far."

_CLOSE = 0.1


def check_of(weighting: Weighting, is_open: bool) -> Check:
    where = "Where others have voted" if is_open else "On a new question"
    base = "their majority" if is_open else "the base rate"
    figures = (
        f"log loss {weighting.log_loss} against {weighting.base_log_loss}, "
        f"over {count_of(weighting.checked, 'choice')}"
    )
    summaries = {
        Finding.BETTER: f"{where}, history forecasts better than {base} does ({figures}).",
        Finding.NO_BETTER: f"{where}, history adds nothing to {base} beyond chance ({figures}).",
        Finding.TOO_FEW: f"{where}, there are too few choices to tell if history adds to {base}.",
    }
    return Check(
        n=weighting.checked,
        log_loss=weighting.log_loss,
        base_log_loss=weighting.base_log_loss,
        verdict=weighting.verdict,
        summary=summaries[weighting.verdict],
    )


def summary_of(result: ForecastResult, check: Check, as_of: AsOf) -> str:
    ranked = sorted(result.probabilities.items(), key=lambda entry: -entry[1])
    first, *rest = (f"{quoted(option, 20)} ({_percent(chance)})" for option, chance in ranked[:2])
    if rest and ranked[0][1] - ranked[1][1] < _CLOSE:
        likely = f"Too close to call between {first} and {rest[0]}."
    else:
        likely = f"The likeliest pick is {first}."
    features = result.features
    votes = count_of(features.other_votes, "other vote")
    if features.own_choices:
        basis = f"It rests on {features.own_choices:,} of this person's choices"
        basis += f" and {votes}." if features.other_votes else "."
    else:
        basis = "No choice of this person's is recorded here, so this is a guess about anyone"
        basis += f", from {votes}." if features.other_votes else "."
    if as_of.time:
        basis += f" Colleagues' votes are {as_of.phrase}."
    if not result.options_stated:
        basis += f" Here, {UNSTATED}"
    return f"{likely} {basis} {check.summary} It is a forecast, and the choice is theirs."


def _percent(chance: float) -> str:
    return "over 99%" if chance > 0.99 else f"{chance:.0%}"
