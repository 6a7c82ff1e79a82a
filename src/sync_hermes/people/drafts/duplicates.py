"""Detects and merges drafts of the same decision. When in doubt, it keeps them apart."""

import hashlib
import re
from collections.abc import Iterable

from sync_hermes.api.choice_table import ChoiceRow
from sync_hermes.api.drafts import MOST_OPTIONS, Draft, NewDraft
from sync_hermes.core.text import fold

_LONGEST_RATIONALE = 20_000
_WORDS_OF_A_QUOTE = 8  # Fewer, such as "it is too expensive", may be the reason for many choices.


class Reasons:
    """A person's reasons, to ask whether a text holds one of them, or is part of one."""

    def __init__(self, reasons: Iterable[str | None]) -> None:
        self._spaced = [one for one in map(_spaced, filter(None, reasons)) if _is_a_quote(one)]

    def __contains__(self, text: str) -> bool:
        new = _spaced(text)
        return _is_a_quote(new) and any(new in old or old in new for old in self._spaced)


def fingerprint(draft: NewDraft | Draft | ChoiceRow) -> str:
    said = (_wording(draft.question or ""), _wording(draft.choice))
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
    before, now = _spaced(old), _spaced(new)
    if now in before:
        return old
    if before in now:
        return new
    return f"{old}\n{new}" if len(old + new) < _LONGEST_RATIONALE else old


def _spaced(text: str) -> str:
    return f" {' '.join(_words(text))} "


def _is_a_quote(spaced: str) -> bool:
    return spaced.count(" ") > _WORDS_OF_A_QUOTE


def _wording(text: str) -> list[str]:
    """Tokenises, ignoring case, spacing, quotes and final punctuation. 1,500 is not 1.500."""
    return re.findall(r"[\w+-]+|[^\w\s'\"‘’“”]", fold(text).rstrip(" .!?")) or [text]


def _words(text: str) -> list[str]:
    """Tokenises, ignoring case, spacing and punctuation, but not symbols: C is not C++."""
    return re.findall(r"[\w+-]+|[^\w\s.,;:!?'\"‘’“”]", fold(text)) or [text]
