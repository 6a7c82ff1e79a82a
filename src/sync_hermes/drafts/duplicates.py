"""When two drafts are one decision, and what they then say. In doubt they stay two."""

import hashlib
import re

from sync_hermes.api.drafts import MOST_OPTIONS, Draft, NewDraft
from sync_hermes.core.text import fold

_LONGEST_RATIONALE = 20_000


def fingerprint(draft: NewDraft | Draft) -> str:
    said = (_words(draft.question), _words(draft.choice))
    return hashlib.sha256(repr(said).encode()).hexdigest()


def repeats(new: NewDraft, old: Draft) -> bool:
    """The same question, or the same answer to one that only has words added."""
    asked, asked_before = _words(new.question), _words(old.question)
    same_answer = all(
        _words(one) == _words(other)
        for one, other in ((new.choice, old.choice), (new.rationale, old.rationale))
    )
    fewer, more = sorted((asked, asked_before), key=len)
    rest = iter(more)
    is_reworded = all(word in rest for word in fewer)  # In their order.
    return asked == asked_before or (same_answer and is_reworded)


def merged(new: NewDraft, old: Draft) -> NewDraft:
    """The later choice stands. If it is the same, the reasons add up."""
    options = {fold(option): option for option in (*old.options, *(new.options or ()))}
    if options:
        options.setdefault(fold(new.choice), new.choice)
    same_choice = _words(new.choice) == _words(old.choice)
    return NewDraft(
        question=old.question,
        options=tuple(options.values()) if len(options) <= MOST_OPTIONS else new.options,
        choice=options.get(fold(new.choice)) or (old.choice if same_choice else new.choice),
        rationale=_joined(old.rationale, new.rationale) if same_choice else new.rationale,
    )


def _joined(old: str, new: str) -> str:
    before, now = (f" {' '.join(_words(text))} " for text in (old, new))
    if now in before:
        return old
    if before in now:
        return new
    return f"{old}\n{new}" if len(old + new) < _LONGEST_RATIONALE else old


def _words(text: str) -> list[str]:
    """Less case, spacing and punctuation. Signs stay: C is not C++, nor $5 €5."""
    return re.findall(r"[\w+-]+|[^\w\s.,;:!?'\"‘’“”]", fold(text)) or [text]
