"""Detects and merges drafts of the same decision. When in doubt, it keeps them apart."""

import hashlib
import re

from sync_hermes.api.drafts import MOST_OPTIONS, Draft, NewDraft
from sync_hermes.core.text import fold

_LONGEST_RATIONALE = 20_000


def fingerprint(draft: NewDraft | Draft) -> str:
    said = (_wording(draft.question), _wording(draft.choice))
    return hashlib.sha256(repr(said).encode()).hexdigest()


def repeats(new: NewDraft, old: Draft) -> bool:
    """Whether both ask the same question word for word. One extra word could reverse it."""
    offered, offered_before = (set(map(fold, one.options or ())) for one in (new, old))
    has_other_options = offered and offered_before and offered.isdisjoint(offered_before)
    return _wording(new.question) == _wording(old.question) and not has_other_options


def merged(new: NewDraft, old: Draft) -> NewDraft:
    """Merges two drafts. The new choice wins, and if it is the same, the reasons are joined."""
    options = {fold(option): option for option in (*old.options, *(new.options or ()))}
    if options:
        options.setdefault(fold(new.choice), new.choice)
    same_choice = _wording(new.choice) == _wording(old.choice)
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


def _wording(text: str) -> list[str]:
    """Tokenises, ignoring case, spacing, quotes and final punctuation. 1,500 is not 1.500."""
    return re.findall(r"[\w+-]+|[^\w\s'\"‘’“”]", fold(text).rstrip(" .!?")) or [text]


def _words(text: str) -> list[str]:
    """Tokenises, ignoring case, spacing and punctuation, but not symbols: C is not C++."""
    return re.findall(r"[\w+-]+|[^\w\s.,;:!?'\"‘’“”]", fold(text)) or [text]
