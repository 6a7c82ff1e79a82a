"""The part of a profile that rests on the interview, kept apart from real decisions."""

from collections.abc import Collection, Sequence

from sync_hermes.api.profiles import Evidence, Interviewed, InterviewSignal
from sync_hermes.core.text import shorten
from sync_hermes.signals.catalog import SIGNALS, Signal
from sync_hermes.signals.hypotheticals import Hypothetical, leanings


def summary_of(
    answers: Sequence[Hypothetical], weight: float, disputed: Collection[str]
) -> Interviewed:
    counted = [_counted(signal, answers) for signal in SIGNALS]
    counted.sort(key=lambda one: (-one.taken, one.offered))
    return Interviewed(
        answers=len(answers),
        weight=round(weight, 3),
        leanings=leanings(answers, disputed),
        signals=[one for one in counted if one.offered or one.reasons],
    )


def _counted(signal: Signal, answers: Sequence[Hypothetical]) -> InterviewSignal:
    name = signal.name
    citing = [one for one in answers if name in one.quotes]
    citing.sort(key=lambda one: -one.quotes[name].strength)
    return InterviewSignal(
        name=name,
        label=signal.label,
        offered=sum(name in one.offered for one in answers),
        taken=sum(one.taken == name for one in answers),
        reasons=len(citing),
        evidence=[
            Evidence(
                signal=name,
                scenario=one.dilemma,
                question=shorten(one.question, 120),
                choice=one.choice,
                quote=one.quotes[name].text,
            )
            for one in citing[:3]
        ],
    )
