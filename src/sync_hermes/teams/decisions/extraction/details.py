"""Removes the details of a finding that the transcript does not support."""

import re
from collections.abc import Sequence

from sync_hermes.api.captures import FoundDecision
from sync_hermes.core.text import fold
from sync_hermes.teams.decisions.extraction import phrases
from sync_hermes.teams.decisions.extraction.quote_context import share_in
from sync_hermes.teams.decisions.extraction.speech import Span, Speech, words_of

# A share link opens the recording to anyone.
_SHARE_LINK = re.compile(r"(?:https?://)?(?:www\.)?fathom\.video/\S*", re.IGNORECASE)
_DISCUSSION, _NEAR = 60, 6  # Sentences on each side of the quote.
# The share of a detail's words that must be in the transcript. It is low, to allow for paraphrase.
_ECHOED = 1 / 3


def without_links(text: str) -> str:
    return _SHARE_LINK.sub("(link)", text)


def grounded(decision: FoundDecision, speech: Speech, span: Span) -> FoundDecision:
    discussion = speech.text(span.first - _DISCUSSION, span.last + _DISCUSSION)
    near = speech.text(span.first - _NEAR, span.last + _NEAR)

    def echoed(texts: Sequence[str]) -> tuple[str, ...]:
        return tuple(without_links(one) for one in texts if share_in(one, discussion) >= _ECHOED)

    def speakers(names: Sequence[str] | None) -> tuple[str, ...]:
        return tuple(filter(None, (_speaker(name, speech) for name in names or ())))

    named = decision.owner and {*words_of(decision.owner)} <= {*words_of(near)}
    checked = {
        "text": without_links(decision.text),
        "quote": span.said,
        "rationale": "".join(echoed([decision.rationale or ""])),
        "alternatives": echoed(decision.alternatives or ()),
        "owner": _speaker(decision.owner or "", speech) or (decision.owner if named else None),
        "due_on": decision.due_on if phrases.DATES.search(near) else None,
        "category": decision.category and without_links(decision.category),
        "proposed_by": speakers(decision.proposed_by),
        "supported_by": speakers(decision.supported_by),
        "objected_by": speakers(decision.objected_by),
    }
    return decision.model_copy(update=checked)


def _speaker(name: str, speech: Speech) -> str | None:
    """Finds a speaker by their full name, or by a part of it that no other speaker has."""
    wanted = set(words_of(name))
    exact = [one for one in speech.speakers if fold(one) == fold(name)]
    partly = [one for one in speech.speakers if wanted and wanted <= set(words_of(one[:200]))]
    return exact[0] if exact else partly[0][:200] if len(partly) == 1 else None
