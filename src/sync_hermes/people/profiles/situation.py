"""Focuses a profile on the parts that are relevant to the decision at hand."""

from collections import Counter
from collections.abc import Sequence

from sync_hermes.api.profiles import Evidence, Profile, Situation
from sync_hermes.core.text import fold, shorten
from sync_hermes.people.precedents.models import PastDecision

_ALIKE = 0.25  # Minimum nearness. Precedents have a lower one, since a model can judge their fit.


def focus(
    profile: Profile, category: str | None, near: Sequence[tuple[PastDecision, float]]
) -> None:
    """Sets `situation`, and reorders patterns and quotes. Scores and the block are unchanged."""
    disputed = {signal.name for signal in profile.signals if signal.disputed}
    alike = [
        (one, cited)
        for one, nearness in near
        if nearness >= _ALIKE and (cited := [name for name in one.signals if name not in disputed])
    ]
    signals = dict(Counter(name for _, cited in alike for name in cited).most_common())
    profile.situation = Situation(
        category=category,
        reasons=len(alike),
        signals=signals,
        precedents=[
            _evidence(one, max(cited, key=signals.__getitem__)) for one, cited in alike[:3]
        ],
    )
    categories = Counter(fold(one.category or "") for one, _ in alike)
    profile.patterns.sort(key=lambda pattern: -categories[fold(pattern.category)])
    for signal in profile.signals:
        citing = [one for one, cited in alike if signal.name in cited][:3]
        first = [_evidence(one, signal.name) for one in citing]
        signal.evidence = (first + [one for one in signal.evidence if one not in first])[:3]


def _evidence(decision: PastDecision, signal: str) -> Evidence:
    return Evidence(
        signal=signal,
        scenario=decision.scenario,
        question=shorten(decision.question, 120),
        choice=shorten(decision.choice, 120),
        quote=decision.signals[signal],
    )
