"""One of a person's decisions, as it may be shown to their agent."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from sync_hermes.core.ids import digest_of_texts
from sync_hermes.people.choices.sides import is_plain_reply

_MOST_OPTIONS = 5


class PastDecision(NamedTuple):
    choice_id: int | None  # None for an interview answer.
    scenario_id: int | None
    scenario: str
    question: str
    options: Sequence[str]
    choice: str
    reason: str  # The person's own words, without any that they withdrew.
    decided_at: datetime
    dated: bool
    recorded_at: datetime
    category: str | None = None
    # A quote for each signal. Only `build_index` sets this and `category`.
    signals: Mapping[str, str] = {}

    @property
    def id(self) -> str:
        return digest_of_texts(self.scenario, self.question, self.choice, self.reason)

    @property
    def hypothetical(self) -> bool:
        return self.choice_id is None

    @property
    def passed_over(self) -> list[str]:
        return [one for one in self.options if one != self.choice][: _MOST_OPTIONS - 1]

    @property
    def text_to_embed(self) -> str:
        """The reason's text. A dilemma adds its question, which has no vector of its own."""
        if self.hypothetical:
            return f"{self.question} {self.choice}. {self.reason}"
        return reason_in_context(self.options, self.choice, self.reason)


def reason_in_context(options: Sequence[str], choice: str, reason: str) -> str:
    """Prefixes a reason with the options, unless any is a plain reply such as Yes or No."""
    shown = list(dict.fromkeys([*options[:_MOST_OPTIONS], choice]))
    if not reason or any(is_plain_reply(option, shown) for option in shown):
        return reason
    return f"{', '.join(shown)}. {reason}"
