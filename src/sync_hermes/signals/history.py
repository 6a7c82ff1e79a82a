"""The evidence about people, as the statistics see it."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from sync_hermes.core.text import fold
from sync_hermes.language.embedder import Vectors


class Setting(NamedTuple):
    """A scenario, with what was read from it."""

    id: int
    team_id: int
    ref: str
    question: str
    category: str | None
    stances: Mapping[str, list[str]]


class Placed(NamedTuple):
    """Where a scenario lies among others, by meaning."""

    inferred_category: str | None
    vector: Vectors


class Quote(NamedTuple):
    text: str
    strength: float


class Reason(NamedTuple):
    """A rationale that shows at least one signal."""

    person_id: int
    setting: Setting
    choice: str
    quotes: dict[str, Quote]  # By signal.


class Pick(NamedTuple):
    setting: Setting
    choice: str


class TeamHistory(NamedTuple):
    settings: dict[int, Setting]
    reasons: list[Reason]
    tallies: dict[int, Counter[str]]  # By scenario, where an option stands for a signal.


def distinct(reasons: Iterable[Reason]) -> list[Reason]:
    """Saying one sentence again, with other figures or punctuation, is not another reason."""
    said: set[tuple[int, str, str]] = set()
    kept = []
    for reason in reasons:
        gists = {name: (reason.person_id, name, _gist(q.text)) for name, q in reason.quotes.items()}
        new = {name: quote for name, quote in reason.quotes.items() if gists[name] not in said}
        said.update(gists.values())
        if new:
            kept.append(reason._replace(quotes=new))
    return kept


def _gist(text: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+", fold(text)))
