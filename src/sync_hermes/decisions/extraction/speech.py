"""A transcript as one run of words, in which a quote can be looked up."""

import hashlib
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from sync_hermes.core.text import fold
from sync_hermes.decisions.models import Utterance

# Scripts without spaces have a word for each character.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_]+")
_GAP = re.compile(r"\.{3}|…|\[\.*\]")
_CLOSING = re.compile(r"[.!?。]*")
_FEWEST_WORDS = 3
_MOST_PLACES = 50
_WIDEST = 12  # Utterances, for a quote with gaps in it.


class Span(NamedTuple):
    first: int  # Utterances.
    last: int
    said: str  # As in the transcript, whatever the quote's case and punctuation were.


def words_of(text: str) -> list[str]:
    return [fold(word) for word in _WORD.findall(text)]


class Speech:
    def __init__(self, utterances: Sequence[Utterance]) -> None:
        self.utterances = utterances
        self.speakers = list(dict.fromkeys(one.speaker for one in utterances if one.speaker))
        self._plain = ["".join(f"{word} " for word in words_of(one.text)) for one in utterances]
        self._run = " " + "".join(self._plain)
        self._starts = list(accumulate(map(len, self._plain), initial=0))

    @property
    def digest(self) -> str:
        return hashlib.sha256(self._run.encode()).hexdigest()

    def text(self, first: int, last: int) -> str:
        return " ".join(one.text for one in self.utterances[max(0, first) : last + 1])

    def mentions(self, name: str) -> bool:
        return bool(words_of(name)) and f" {' '.join(words_of(name))} " in self._run

    def find(self, quote: str) -> list[Span]:
        """Each place where it was said. It may hold speakers' names, and marked gaps."""
        unnamed = quote
        for speaker in self.speakers:
            unnamed = unnamed.replace(f"{speaker}:", " ")
        return [*self._whole(quote)] or [*self._whole(unnamed)] or self._with_gaps(unnamed)

    def _whole(self, quote: str, fewest: int = _FEWEST_WORDS) -> Iterator[Span]:
        words = words_of(quote)
        wanted, at = f" {' '.join(words)} ", -1
        for _ in range(_MOST_PLACES if len(words) >= fewest else 0):
            if (at := self._run.find(wanted, at + 1)) < 0:
                return
            first, last = (
                bisect_right(self._starts, end) - 1 for end in (at, at + len(wanted) - 2)
            )
            skipped = self._run.count(" ", self._starts[first], at)
            text = self.text(first, last)
            found = list(_WORD.finditer(text))[skipped : skipped + len(words)]
            closing = _CLOSING.match(text, found[-1].end()) if found else None
            if closing:
                yield Span(first, last, text[found[0].start() : closing.end()])

    def _with_gaps(self, quote: str) -> list[Span]:
        """It then stands for all from its first part to its last, so a gap hides nothing."""
        first, *rest = [part for part in _GAP.split(quote) if words_of(part)] or [""]
        spans = []
        for start in self._whole(first) if rest else ():
            last: int | None = start.last
            for part in rest:
                ends = [span.last for span in self._whole(part, fewest=1)]
                last = next((end for end in ends if last is not None and end >= last), None)
            if last is not None and last - start.first <= _WIDEST:
                spans.append(Span(start.first, last, self.text(start.first, last)))
        return spans
