"""Choosing the quotes that back a claim."""

from collections.abc import Iterable

from sync_hermes.api.profiles import Evidence
from sync_hermes.core.text import shorten
from sync_hermes.signals.history import Reason


def evidence_from(reason: Reason, signal: str) -> Evidence:
    return Evidence(
        signal=signal,
        scenario=reason.setting.ref,
        question=shorten(reason.setting.question, 120),
        choice=shorten(reason.choice, 120),
        quote=reason.quotes[signal].text,
    )


def clearest(reasons: Iterable[Reason], signal: str, most: int) -> list[Evidence]:
    showing = [reason for reason in reasons if signal in reason.quotes]
    showing.sort(key=lambda reason: -reason.quotes[signal].strength)
    return [evidence_from(reason, signal) for reason in showing[:most]]
