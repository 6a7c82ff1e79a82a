"""Splits text into sentences, detects repeated ones, and removes withdrawn ones."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from sync_hermes.core.text import fold

_WORD = re.compile(r"[^\W\d_]+")
_SENTENCE_END = re.compile(r"(?<=[.!?…؟।])\s+|(?<=[。！？])|\n")
_WORDS_TO_A_CHANGE = 4
_LEAST_SHARED = 2
_WORDS_OF_A_CLAUSE = 5

Span = tuple[int, int]
Withdrawn = Sequence[tuple[int, str]]  # A person's withdrawn quotes, as (scenario id, quote).


class Sentences:
    """A set of sentences that ignores numbers, punctuation and one changed word in four."""

    def __init__(self) -> None:
        self._holding: dict[str, list[frozenset[str]]] = defaultdict(list)

    def add(self, text: str) -> bool:
        """Adds a sentence and returns whether it is new. Repeats are kept, to follow drift."""
        words = frozenset(_words(text))
        # A match lacks at most n of these words, so it must contain one of any n + 1 of them. The
        # longest words are the rarest, and so lead to the fewest comparisons.
        probes = sorted(words, key=len, reverse=True)[: _may_differ(len(words)) + 1]
        is_new = not any(_alike(words, known) for word in probes for known in self._holding[word])
        for word in words:
            self._holding[word].append(words)
        return is_new


def same_sentence(one: str, other: str) -> bool:
    return _alike(frozenset(_words(one)), frozenset(_words(other)))


def same_passage(one: str, other: str, *, in_one_text: bool) -> bool:
    """Whether two passages are alike, or one is part of the other.

    Across two texts, the part must be a clause: a few shared words may be only a common phrase.
    """
    shorter, longer = sorted((_words(one), _words(other)), key=len)
    is_cut = f" {' '.join(shorter)} " in f" {' '.join(longer)} "
    is_telling = in_one_text or len(shorter) >= _WORDS_OF_A_CLAUSE
    return (is_cut and is_telling) or _alike(frozenset(shorter), frozenset(longer))


def is_withdrawn(quote: str, scenario_id: int | None, withdrawn: Withdrawn) -> bool:
    """Whether a quote was withdrawn. It compares words, since new weights may change the spans."""
    return bool(quote) and any(
        same_passage(quote, text, in_one_text=scenario_id == said_in) for said_in, text in withdrawn
    )


def without_withdrawn(text: str, scenario_id: int | None, withdrawn: Withdrawn) -> str:
    """Removes withdrawn sentences whole, since the rest of one could mean the opposite."""
    if not (text and withdrawn):
        return text
    spans = sentence_spans(text)
    exact = [
        found.span()
        for said_in, quote in withdrawn
        if said_in == scenario_id
        for found in re.finditer(re.escape(quote), text)
    ]
    kept = {
        place
        for place, (start, end) in enumerate(spans)
        if not any(start < last and first < end for first, last in exact)
        if not is_withdrawn(text[start:end], scenario_id, withdrawn)
    }
    return text if len(kept) == len(spans) else joined(text, spans, kept)


def reworded(quote: str, text: str) -> str | None:
    """Returns the span of sentences in `text` that says what the quote said, or None."""
    if quote in text:
        return quote
    said = [quote, *(quote[start:end] for start, end in sentence_spans(quote))]
    alike = [
        (start, end)
        for start, end in sentence_spans(text)
        if any(same_passage(text[start:end], one, in_one_text=True) for one in said)
    ]
    return text[alike[0][0] : alike[-1][1]].strip() if alike else None


def sentence_spans(text: str) -> list[Span]:
    edges = [0, *(edge for gap in _SENTENCE_END.finditer(text) for edge in gap.span()), len(text)]
    spans = zip(edges[::2], edges[1::2], strict=True)
    return [(start, end) for start, end in spans if text[start:end].strip()]


def joined(text: str, spans: Sequence[Span], kept: Collection[int]) -> str:
    """Joins the sentences whose indices are in `kept`, with an ellipsis for each gap."""
    runs: list[Span] = []
    for place in sorted(kept):
        start, end = spans[place]
        runs.append((runs.pop()[0] if place - 1 in kept else start, end))
    return " … ".join(text[start:end].strip() for start, end in runs)


def _words(text: str) -> list[str]:
    return _WORD.findall(fold(text)) or [text]


def _may_differ(words: int) -> int:
    return max(1, words // _WORDS_TO_A_CHANGE)


def _alike(one: frozenset[str], other: frozenset[str]) -> bool:
    shared = len(one & other)
    fewer, more = sorted((len(one), len(other)))
    return shared == more or (shared >= _LEAST_SHARED and more - shared <= _may_differ(fewer))
