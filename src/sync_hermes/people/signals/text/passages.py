"""Splits a rationale into quotable passages, each with the words that follow it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from sync_hermes.core.markup import own_words
from sync_hermes.people.signals.text.words import words

MAX_CHARACTERS = 20_000
FIRST_PASSAGES = 40
LAST_PASSAGES = 20
MAX_WORDS = 40

_MIN_WORDS = 2  # "Too risky" is a reason.
_MIN_CLAUSE_WORDS = 3
_MAX_PHRASES = 6
_MAX_PASSAGE_CHARACTERS = 400
# Only the following words are context, since the writer may reject a passage there. An earlier
# sentence seldom does, and one that dismisses something else would mislead the voice model.
_WORDS_AFTER = 24

Span = tuple[int, int]

_NOT_OWN_PROSE = re.compile(
    r"""```[\s\S]*?(?:```|\Z)
      | ["“](?:[^\s"“”]+[ ]+){4,60}[^\s"“”]+["”]  # Five words or more are someone's words.
      | !?\[[^\[\]\n]{0,200}\]\([^)\s]{0,500}\)
      | (?:https?://|www\.|ipfs://)\S+
      | \b0x[0-9a-fA-F]{16,}""",
    re.MULTILINE | re.VERBOSE,
)
_WRAPPED = re.compile(r'\s*["“]([^"“”]*)["”]\s*')
_SENTENCE_END = re.compile(
    r"(?<=[.!?…。])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\b[DM]r\.)\s+"
    r"|\n(?![a-z])|(?<![a-z,])\n"  # A line that was only wrapped does not end a sentence.
)
_CLAUSE_END = re.compile(
    r"[;:,]\s+(?:(?:and|but|so|yet|plus)\s+)?|\s[-–—]+\s|—|\s(?:but|because|although)\s", re.I
)
_STRONG_CLAUSE_END = re.compile(r";\s+|,\s+(?:and|but|so|yet|plus)\s+|\s[-–—]+\s|—|\sbut\s", re.I)
_PHRASE_END = re.compile(rf"{_CLAUSE_END.pattern}|\s(?:and|so)\s", re.I)
_WORD_RUN = re.compile(rf"(?:\S+\s*){{1,{MAX_WORDS}}}")
_CORE = re.compile(r"(?:\d{1,2}[.)]\s+)?([$€£(\"“]?[^\W_](?:.*[^\W_])?[%)\"”]?[.!?]?)", re.DOTALL)


class Passage(NamedTuple):
    in_context: str  # The passage and the words after it, which may reject it.
    readings: tuple[str, ...]  # The passage, then its clauses, which may each hold a reason.
    phrases: tuple[str, ...]  # Finer cuts, for a reason that is one item in a list.

    @property
    def text(self) -> str:
        return self.readings[0]


def passages(text: str) -> list[Passage]:
    """Returns the passages of the writer's own prose. A long text keeps only its start and end."""
    pieces = list(_pieces(own_words(text[:MAX_CHARACTERS])))
    places: dict[str, int] = {}
    for place, piece in enumerate(pieces):
        if len(words(piece)) >= _MIN_WORDS:
            places.setdefault(piece, place)
    found = list(places.values())
    kept = found[:FIRST_PASSAGES] + found[FIRST_PASSAGES:][-LAST_PASSAGES:]
    return [_passage(pieces[place], pieces[place + 1 :]) for place in kept]


def _pieces(text: str) -> Iterator[str]:
    # Quotation marks around a whole rationale come from an export, and quote nobody.
    whole = _WRAPPED.fullmatch(text)
    for prose in _split(text, whole.span(1) if whole else (0, len(text)), _NOT_OWN_PROSE):
        for sentence in _split(text, prose, _SENTENCE_END):
            for piece in _quotable(text, sentence):
                yield from (text[start:end] for start, end in _between(text, piece, gaps=[]))


def _passage(text: str, following: Sequence[str]) -> Passage:
    def cut(joint: re.Pattern[str], min_words: int) -> list[str]:
        pieces = (text[start:end] for start, end in _split(text, (0, len(text)), joint))
        return [piece for piece in pieces if len(words(piece)) >= min_words]

    readings = dict.fromkeys([text, *cut(_STRONG_CLAUSE_END, _MIN_CLAUSE_WORDS)])
    phrases = [phrase for phrase in cut(_PHRASE_END, _MIN_WORDS) if phrase not in readings]
    return Passage(_in_context(text, following), tuple(readings), tuple(phrases[:_MAX_PHRASES]))


def _in_context(piece: str, following: Sequence[str]) -> str:
    """Appends the following pieces that fit whole, since part of one could mean the opposite."""
    totals = accumulate(len(one.split()) for one in following[:_WORDS_AFTER])
    *leading, last = piece, *following[: sum(total <= _WORDS_AFTER for total in totals)]
    return " ".join([*(one if one[-1] in ".!?" else f"{one}." for one in leading), last])


def _quotable(text: str, span: Span, depth: int = 0) -> Iterator[Span]:
    """Splits a span into pieces short enough to quote, at the strongest clause breaks possible."""
    joints = (_STRONG_CLAUSE_END, _CLAUSE_END)
    if _fits(text, span):
        yield span
    elif depth < len(joints):
        for piece in _rejoined(text, _split(text, span, joints[depth])):
            yield from _quotable(text, piece, depth + 1)
    else:
        runs = (run.span() for run in _WORD_RUN.finditer(text, *span))
        yield from (run for run in runs if _fits(text, run))


def _rejoined(text: str, pieces: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in pieces:
        if joined and _fits(text, (joined[-1][0], end)):
            start = joined.pop()[0]
        joined.append((start, end))
    return joined


def _fits(text: str, span: Span) -> bool:
    start, end = span
    return end - start <= _MAX_PASSAGE_CHARACTERS and len(text[start:end].split()) <= MAX_WORDS


def _split(text: str, span: Span, separator: re.Pattern[str]) -> Iterator[Span]:
    gaps = (match.span() for match in separator.finditer(text[slice(*span)]))
    return _between(text, span, gaps)


def _between(text: str, span: Span, gaps: Iterable[Span]) -> Iterator[Span]:
    """Yields the spans between gaps, less bullets and emoji. Gaps count from the span's start."""
    offset, end = span
    position = offset
    for gap_start, gap_end in [*gaps, (end - offset, end - offset)]:
        if core := _CORE.search(text, position, offset + gap_start):
            yield core.span(1)
        position = max(position, offset + gap_end)
