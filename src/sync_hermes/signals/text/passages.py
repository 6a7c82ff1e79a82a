"""A rationale cut into the passages that could be quoted, each with its place in the text."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sync_hermes.signals.text.dismissals import dismissals
from sync_hermes.signals.text.words import words

MAX_CHARACTERS = 20_000
FIRST_PASSAGES = 40
LAST_PASSAGES = 20
MAX_WORDS = 40

_MIN_WORDS = 2  # "Too risky" is a reason.
_MIN_CLAUSE_WORDS = 3
_MAX_PHRASES = 6
_MAX_PASSAGE_CHARACTERS = 400

Span = tuple[int, int]

_NOT_OWN_PROSE = re.compile(
    r"""```[\s\S]*?(?:```|\Z)
      | ^[ \t]*(?:>|&gt;).*
      | ["“](?:[^\s"“”]+[ ]+){4,60}[^\s"“”]+["”]  # Five words or more are someone's words.
      | !?\[[^\[\]\n]{0,200}\]\([^)\s]{0,500}\)
      | (?:https?://|www\.|ipfs://)\S+
      | \b0x[0-9a-fA-F]{16,}""",
    re.MULTILINE | re.VERBOSE,
)
_WRAPPED = re.compile(r'\s*["“]([^"“”]*)["”]\s*')
_SENTENCE_END = re.compile(
    r"(?<=[.!?…。])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\b[DM]r\.)\s+"
    r"|\n(?![a-z])|(?<![a-z,])\n"  # A line that was only wrapped goes on.
)
_CLAUSE_END = re.compile(
    r"[;:,]\s+(?:(?:and|but|so|yet|plus)\s+)?|\s[-–—]+\s|—|\s(?:but|because|although)\s", re.I
)
_STRONG_CLAUSE_END = re.compile(r";\s+|,\s+(?:and|but|so|yet|plus)\s+|\s[-–—]+\s|—|\sbut\s", re.I)
_PHRASE_END = re.compile(rf"{_CLAUSE_END.pattern}|\s(?:and|so)\s", re.I)
_WORD_RUN = re.compile(rf"(?:\S+\s*){{1,{MAX_WORDS}}}")
_CORE = re.compile(r"(?:\d{1,2}[.)]\s+)?([$€£(\"“]?[^\W_](?:.*[^\W_])?[%)\"”]?[.!?]?)", re.DOTALL)


class Passage(NamedTuple):
    start: int
    end: int
    readings: tuple[str, ...]  # The passage, then its clauses, which may each hold a reason.
    phrases: tuple[str, ...]  # Finer cuts, for a reason that is one item in a list.


def passages(text: str) -> list[Passage]:
    """The writer's own prose, without dismissed concerns. Of a long text, its start and its end."""
    distinct: dict[str, Passage] = {}
    for passage in _passages(text[:MAX_CHARACTERS]):
        distinct.setdefault(passage.readings[0], passage)
    found = list(distinct.values())
    return found[:FIRST_PASSAGES] + found[FIRST_PASSAGES:][-LAST_PASSAGES:]


def _passages(text: str) -> Iterator[Passage]:
    # Quotation marks around a whole rationale come from an export, and quote nobody.
    whole = _WRAPPED.fullmatch(text)
    for prose in _split(text, whole.span(1) if whole else (0, len(text)), _NOT_OWN_PROSE):
        for sentence in _split(text, prose, _SENTENCE_END):
            for piece in _quotable(text, sentence):
                dismissed = dismissals(text[slice(*piece)])
                for start, end in _between(text, piece, dismissed):
                    if len(words(text[start:end])) >= _MIN_WORDS:
                        yield _passage(text, (start, end))


def _passage(text: str, span: Span) -> Passage:
    def cut(joint: re.Pattern[str], min_words: int) -> list[str]:
        pieces = (text[start:end] for start, end in _split(text, span, joint))
        return [piece for piece in pieces if len(words(piece)) >= min_words]

    readings = dict.fromkeys([text[slice(*span)], *cut(_STRONG_CLAUSE_END, _MIN_CLAUSE_WORDS)])
    phrases = [phrase for phrase in cut(_PHRASE_END, _MIN_WORDS) if phrase not in readings]
    return Passage(*span, tuple(readings), tuple(phrases[:_MAX_PHRASES]))


def _quotable(text: str, span: Span, depth: int = 0) -> Iterator[Span]:
    """The span, in pieces short enough to quote, cut at the most natural joints that will do."""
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
    """What the gaps, counted from the span's start, leave of it, less bullets and emoji."""
    offset, end = span
    position = offset
    for gap_start, gap_end in [*gaps, (end - offset, end - offset)]:
        if core := _CORE.search(text, position, offset + gap_start):
            yield core.span(1)
        position = max(position, offset + gap_end)
