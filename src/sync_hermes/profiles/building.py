"""From a person's evidence to their profile."""

from collections import Counter
from collections.abc import Mapping, Sequence

from sync_hermes.api.profiles import SignalScore, StoredProfile
from sync_hermes.core.text import shorten
from sync_hermes.profiles.block import write_block
from sync_hermes.profiles.evidence import clearest
from sync_hermes.profiles.patterns import find_patterns
from sync_hermes.signals.expectation import Teammates
from sync_hermes.signals.history import Pick, Reason, distinct
from sync_hermes.signals.measurement import Measured, measure

_HALF_CONFIDENT_AT = 12  # Distinct reasons.
_PICKS_TO_A_REASON = 10
_MOST_FROM_PICKS = 3  # So that picks alone never lift the confidence out of "low".


def build_profile(
    handle: str, reasons: Sequence[Reason], picks: Sequence[Pick], teams: Mapping[int, Teammates]
) -> StoredProfile:
    reasons = distinct(reasons)
    measured = measure(reasons, picks, teams)
    chosen = Counter(pick.choice for pick in picks).most_common(4)
    profile = StoredProfile(
        person=handle,
        choices_count=len(picks),
        reasons_count=len(reasons),
        compared_with_teammates=any(
            teams[reason.setting.team_id].gave_reasons_besides(reason.person_id)
            for reason in reasons
        ),
        model_confidence=_confidence(len(reasons), sum(one.offered for one in measured)),
        context_block="",
        signals=[_shown(one, reasons) for one in measured],
        patterns=find_patterns(reasons),
        usual_choices={shorten(choice): count for choice, count in chosen if count >= 3},
    )
    profile.context_block = write_block(profile)
    return profile


def _confidence(reasons: int, telling_picks: int) -> float:
    """How much evidence there is. It does not say how well that evidence predicts."""
    evidence = reasons + min(telling_picks / _PICKS_TO_A_REASON, _MOST_FROM_PICKS)
    return round(evidence / (evidence + _HALF_CONFIDENT_AT), 2)


def _shown(measured: Measured, reasons: Sequence[Reason]) -> SignalScore:
    figures = measured._asdict()
    signal = figures.pop("signal")
    evidence = clearest(reasons, signal.name, 3)
    return SignalScore(name=signal.name, label=signal.label, evidence=evidence, **figures)
