"""Builds a profile from a person's reasons, picks, interview answers and principles."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from sync_hermes.api.principles import Principle
from sync_hermes.api.profiles import (
    Evidence,
    Interviewed,
    InterviewSignal,
    Pattern,
    Period,
    SignalChange,
    SignalScore,
    StoredProfile,
)
from sync_hermes.core.text import fold, shorten
from sync_hermes.people.profiles.block import write_block
from sync_hermes.people.signals.catalog import SIGNALS, Signal, in_prose
from sync_hermes.people.signals.changes import Shift
from sync_hermes.people.signals.expectation import Teammates
from sync_hermes.people.signals.hypotheticals import (
    Hypothetical,
    leanings,
    observations,
    without_repeats,
)
from sync_hermes.people.signals.measurement import MIN_REASONS, Measured, measure
from sync_hermes.people.signals.models import Pick, Reason
from sync_hermes.people.signals.statistics import wilson_interval
from sync_hermes.people.signals.text import reference_shares

_LEAST_PATTERN_SHARE = 1 / 3
_MOST_PATTERNS = 12


def build_profile(
    handle: str,
    with_repeats: Sequence[Reason],
    picks: Sequence[Pick],
    teams: Mapping[int, Teammates],
    disputed: Collection[str] = (),
    hypotheticals: Sequence[Hypothetical] = (),
    principles: Sequence[Principle] = (),
) -> StoredProfile:
    answers = without_repeats(hypotheticals)
    observed = observations(answers, reference_shares()) if answers else None
    reasons, signals, shifts, confidence, answer_weight = measure(
        with_repeats, picks, teams, disputed, observed
    )
    chosen = Counter(pick.choice for pick in picks).most_common(4)
    profile = StoredProfile(
        person=handle,
        choices_count=len(picks),
        reasons_count=len(reasons),
        compared_with_teammates=any(
            teams[reason.scenario_info.team_id].gave_reasons_besides(reason.person_id)
            for reason in reasons
        ),
        model_confidence=confidence,
        context_block="",
        principles=list(principles),
        signals=[_shown(one, reasons) for one in signals],
        patterns=find_patterns(reasons, disputed),
        usual_choices={shorten(choice): count for choice, count in chosen if count >= 3},
        changes=[_change(shift) for shift in shifts],
        interview=interview_summary(answers, answer_weight, disputed) if answers else None,
    )
    profile.context_block = write_block(profile)
    return profile


def _evidence_from(reason: Reason, signal: str) -> Evidence:
    return Evidence(
        signal=signal,
        scenario=reason.scenario_info.ref,
        question=shorten(reason.scenario_info.question, 120),
        choice=shorten(reason.choice, 120),
        quote=reason.quotes[signal].text,
    )


def clearest_evidence(reasons: Iterable[Reason], signal: str, most: int) -> list[Evidence]:
    showing = [reason for reason in reasons if signal in reason.quotes]
    showing.sort(key=lambda reason: -reason.quotes[signal].strength)
    return [_evidence_from(reason, signal) for reason in showing[:most]]


def find_patterns(reasons: Iterable[Reason], disputed: Collection[str]) -> list[Pattern]:
    """Finds signals that recur within a category of decision.

    They are sorted by the low end of the share's interval, so 3 of 3 does not outrank 18 of 20.
    """
    by_category = defaultdict(list)
    for reason in reasons:
        if reason.scenario_info.category:
            by_category[fold(reason.scenario_info.category)].append(reason)
    patterns = [
        _pattern(group, signal, count)
        for group in by_category.values()
        for signal, count in Counter(name for reason in group for name in reason.quotes).items()
        if count >= max(MIN_REASONS, _LEAST_PATTERN_SHARE * len(group)) and signal not in disputed
    ]
    return sorted(patterns, key=lambda pattern: (-pattern.low, pattern.label))[:_MOST_PATTERNS]


def interview_summary(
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


def _shown(measured: Measured, reasons: Sequence[Reason]) -> SignalScore:
    figures = measured._asdict()
    signal = figures.pop("signal")
    evidence = clearest_evidence(reasons, signal.name, 3) if measured.reasons else []
    return SignalScore(name=signal.name, label=signal.label, evidence=evidence, **figures)


def _change(shift: Shift) -> SignalChange:
    earlier, later = (Period(reasons=n, out_of=of) for n, of in (shift.earlier, shift.later))
    direction = "more" if shift.rose else "less"
    return SignalChange(
        signal=shift.signal, direction=direction, since=shift.since, earlier=earlier, later=later
    )


def _pattern(group: list[Reason], signal: str, count: int) -> Pattern:
    category = group[0].scenario_info.category
    low, high = wilson_interval(count, len(group))
    return Pattern(
        label=f"{in_prose(signal)} in {category}",
        signal=signal,
        category=category,
        reasons=count,
        out_of=len(group),
        low=round(low, 3),
        high=round(high, 3),
        evidence=clearest_evidence(group, signal, 1),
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
