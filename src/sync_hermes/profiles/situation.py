"""Puts first what, in a person's record, bears on the decision at hand."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from sync_hermes.api.profiles import Profile, Situation
from sync_hermes.core.text import fold, mentions
from sync_hermes.profiles.block import write_block
from sync_hermes.profiles.evidence import evidence_from
from sync_hermes.signals.history import Placed, Reason, distinct
from sync_hermes.signals.text import Topic

# Likeness is the cosine of two questions, raised when they are of one kind. Unrelated questions
# lie under 0.2, so being of one kind is nearly enough.
_ALIKE = 0.4
_SAME_KIND = 0.3
_MOST_PRECEDENTS = 20


def focus(
    profile: Profile,
    text: str,
    topic: Topic,
    reasons: Sequence[Reason],
    placed: Mapping[int, Placed],
) -> None:
    """Reorders the profile's patterns and quotes, and writes its block again. Scores stay."""

    def likeness(reason: Reason) -> float:
        inferred, vector = placed[reason.setting.id]
        same_kind = mentions(text, reason.setting.category) or inferred == (topic.category or "")
        return float(vector @ topic.vector) + _SAME_KIND * same_kind

    disputed = {signal.name for signal in profile.signals if signal.disputed}
    ranked = sorted(_without(disputed, distinct(reasons)[::-1]), key=likeness, reverse=True)
    alike = [reason for reason in ranked if likeness(reason) >= _ALIKE][:_MOST_PRECEDENTS]
    signals = dict(Counter(name for reason in alike for name in reason.quotes).most_common())
    profile.situation = Situation(
        category=topic.category,
        reasons=len(alike),
        signals=signals,
        precedents=[
            evidence_from(reason, max(reason.quotes, key=signals.__getitem__))
            for reason in alike[:3]
        ],
    )
    categories = Counter(fold(reason.setting.category or "") for reason in alike)
    profile.patterns.sort(key=lambda pattern: -categories[fold(pattern.category)])
    for signal in profile.signals:
        near = [evidence_from(one, signal.name) for one in alike if signal.name in one.quotes]
        signal.evidence = (near + [one for one in signal.evidence if one not in near])[:3]
    profile.context_block = write_block(profile, profile.situation)


def _without(signals: set[str], reasons: Iterable[Reason]) -> Iterator[Reason]:
    for reason in reasons:
        if quotes := {name: one for name, one in reason.quotes.items() if name not in signals}:
            yield reason._replace(quotes=quotes)
