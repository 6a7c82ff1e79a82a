"""Splits a transcript into sentences, and indexes its words so that quotes can be found."""

import hashlib
import re
from array import array
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sync_hermes.core.text import fold
from sync_hermes.teams.decisions.models import Utterance

# In Chinese and Japanese, which have no spaces, each character counts as a word.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_]+(?:['’][^\W_]+)*")
_FILLERS = frozenset({"uh", "um", "er", "erm", "ah", "mm", "hmm"})
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])")
_GAP = re.compile(r"\.{3}|…|\[\.*\]")
_CLOSING = re.compile(r"[.!?。]*")
_LONGEST_SENTENCE = 500  # Characters. Some transcripts have no punctuation.
_MOST_PLACES = 200
_WIDEST = 12  # The most sentences that a quote with gaps may span.


class Sentence(NamedTuple):
    speaker: str | None
    text: str
    lines: tuple[int, ...]


class Span(NamedTuple):
    first: int  # Indexes of sentences.
    last: int
    said: str  # The transcript's own text, which may differ from the quote in case and punctuation.

    def overlaps(self, other: "Span") -> bool:
        return self.first <= other.last and other.first <= self.last


def words_of(text: str) -> list[str]:
    return [word for word, _ in _spoken(text)]


def _spoken(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Yields the normalized words without fillers and stutters, which quotes tend to omit."""
    before = ""
    for found in _WORD.finditer(text):
        word = fold(found[0]).replace("'", "").replace("’", "")
        if word != before and word not in _FILLERS:
            yield (before := word), found


def _sentences(utterances: Sequence[Utterance]) -> list[Sentence]:
    """Regroups utterances as sentences. A caption may end mid-sentence, or hold several."""
    sentences: list[Sentence] = []
    for one in utterances:
        for text in filter(None, _SENTENCE_END.split(one.text)):
            last = sentences[-1] if sentences and sentences[-1].speaker == one.speaker else None
            goes_on = (
                last and last.text[-1] not in ".!?。！？" and (one.continues or text[0].islower())
            )
            if last and goes_on and len(last.text) < _LONGEST_SENTENCE:
                lines = tuple(dict.fromkeys([*last.lines, one.line]))
                sentences[-1] = Sentence(one.speaker, f"{last.text} {text}", lines)
            else:
                parts = re.findall(rf"\S.{{0,{_LONGEST_SENTENCE}}}(?=\s|$)|\S+", text, re.DOTALL)
                sentences += [Sentence(one.speaker, part, (one.line,)) for part in parts]
    return sentences


class Speech:
    def __init__(self, utterances: Sequence[Utterance]) -> None:
        self.utterances = utterances
        self.speakers = list(dict.fromkeys(one.speaker for one in utterances if one.speaker))
        self.sentences = _sentences(utterances)
        # For each word: its offset in `_run`, then its sentence and its start and end in that.
        self._offsets, self._places = array("q"), array("q")
        run, length = [], 0
        for at, sentence in enumerate(self.sentences):
            for word, found in _spoken(sentence.text):
                self._offsets.append(length)
                self._places.extend((at, *found.span()))
                run.append(word)
                length += len(word) + 1
        self._run = f" {' '.join(run)} "

    @property
    def digest(self) -> str:
        """A hash of the words alone, so that a meeting has the same digest in any file layout."""
        words = _WORD.findall(fold(" ".join(one.text for one in self.utterances)))
        return hashlib.sha256(" ".join(words).encode()).hexdigest()

    def text(self, first: int, last: int) -> str:
        return " ".join(one.text for one in self.sentences[max(0, first) : last + 1])

    def lines(self, span: Span) -> list[int]:
        quoted = self.sentences[span.first : span.last + 1]
        return list(dict.fromkeys(line for one in quoted for line in one.lines))

    def find(self, quote: str) -> list[Span]:
        """Returns each place a quote was said. It may include speaker names and "..." gaps."""
        unnamed = quote
        for speaker in self.speakers:
            unnamed = unnamed.replace(f"{speaker}:", " ")
        return [*self._whole(quote)] or [*self._whole(unnamed)] or self._with_gaps(unnamed)

    def _whole(self, quote: str) -> Iterator[Span]:
        words = [word for part in _SENTENCE_END.split(quote) for word in words_of(part)]
        wanted, at = f" {' '.join(words)} ", -1
        for _ in range(_MOST_PLACES if words else 0):
            if (at := self._run.find(wanted, at + 1)) < 0:
                return
            word = bisect_left(self._offsets, at)
            first, start, _ = self._places[3 * word : 3 * word + 3]
            last, _, end = self._places[3 * (word + len(words) - 1) : 3 * (word + len(words))]
            closing = _CLOSING.match(self.sentences[last].text, end)
            beyond = len(self.sentences[last].text) - (closing.end() if closing else end)
            text = self.text(first, last)
            yield Span(first, last, text[start : len(text) - beyond])

    def _with_gaps(self, quote: str) -> list[Span]:
        """Finds a quote with gaps. The span includes them, so checks see all; `said` omits them."""
        parts = [[*self._whole(part)] for part in _GAP.split(quote) if words_of(part)]
        spans = []
        for span in parts[0] if len(parts) > 1 else ():
            for places in parts[1:]:
                near = (one for one in places if span.last <= one.last <= span.first + _WIDEST)
                if (following := next(near, None)) is None:
                    break
                span = Span(span.first, following.last, f"{span.said} … {following.said}")
            else:
                spans.append(span)
        return spans
