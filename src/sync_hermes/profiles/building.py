"""From a person's evidence to their profile."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from sync_hermes.api.profiles import Period, SignalChange, SignalScore, StoredProfile
from sync_hermes.core.text import shorten
from sync_hermes.profiles.block import write_block
from sync_hermes.profiles.evidence import clearest
from sync_hermes.profiles.interviewed import summary_of
from sync_hermes.profiles.patterns import find_patterns
from sync_hermes.signals.changes import Shift
from sync_hermes.signals.expectation import Teammates
from sync_hermes.signals.history import Pick, Reason
from sync_hermes.signals.hypotheticals import Hypothetical, observations, without_repeats
from sync_hermes.signals.measurement import Measured, measure
from sync_hermes.signals.text import reference_shares


def build_profile(
    handle: str,
    with_repeats: Sequence[Reason],
    picks: Sequence[Pick],
    teams: Mapping[int, Teammates],
    disputed: Collection[str] = (),
    hypotheticals: Sequence[Hypothetical] = (),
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
            teams[reason.setting.team_id].gave_reasons_besides(reason.person_id)
            for reason in reasons
        ),
        model_confidence=confidence,
        context_block="",
        signals=[_shown(one, reasons) for one in signals],
        patterns=find_patterns(reasons, disputed),
        usual_choices={shorten(choice): count for choice, count in chosen if count >= 3},
        changes=[_change(shift) for shift in shifts],
        interview=summary_of(answers, answer_weight, disputed) if answers else None,
    )
    profile.context_block = write_block(profile)
    return profile


def _shown(measured: Measured, reasons: Sequence[Reason]) -> SignalScore:
    figures = measured._asdict()
    signal = figures.pop("signal")
    evidence = clearest(reasons, signal.name, 3) if measured.reasons else []
    return SignalScore(name=signal.name, label=signal.label, evidence=evidence, **figures)


def _change(shift: Shift) -> SignalChange:
    earlier, later = (Period(reasons=n, out_of=of) for n, of in (shift.earlier, shift.later))
    direction = "more" if shift.rose else "less"
    return SignalChange(
        signal=shift.signal, direction=direction, since=shift.since, earlier=earlier, later=later
    )
