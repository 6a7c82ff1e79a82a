"""What a person cites again and again in one kind of decision."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from sync_hermes.api.profiles import Pattern
from sync_hermes.core.text import fold
from sync_hermes.profiles.evidence import clearest
from sync_hermes.signals.catalog import spoken
from sync_hermes.signals.history import Reason
from sync_hermes.signals.measurement import MIN_REASONS
from sync_hermes.signals.statistics import wilson_interval

_LEAST_SHARE = 1 / 3
_MOST = 12


def find_patterns(reasons: Iterable[Reason], disputed: Collection[str]) -> list[Pattern]:
    """The surest first: by the low end of the share, so that 3 of 3 does not outrank 18 of 20."""
    by_category = defaultdict(list)
    for reason in reasons:
        if reason.setting.category:
            by_category[fold(reason.setting.category)].append(reason)
    patterns = [
        _pattern(group, signal, count)
        for group in by_category.values()
        for signal, count in Counter(name for reason in group for name in reason.quotes).items()
        if count >= max(MIN_REASONS, _LEAST_SHARE * len(group)) and signal not in disputed
    ]
    return sorted(patterns, key=lambda pattern: (-pattern.low, pattern.label))[:_MOST]


def _pattern(group: list[Reason], signal: str, count: int) -> Pattern:
    category = group[0].setting.category
    low, high = wilson_interval(count, len(group))
    return Pattern(
        label=f"{spoken(signal)} in {category}",
        signal=signal,
        category=category,
        reasons=count,
        out_of=len(group),
        low=round(low, 3),
        high=round(high, 3),
        evidence=clearest(group, signal, 1),
    )
