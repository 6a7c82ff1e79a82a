"""Runs the offline model over a transcript, and turns what it finds into statements."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import ceil
from typing import NamedTuple

from sync_hermes.core.language.embedder import Embedder
from sync_hermes.core.progress import Progress, silent
from sync_hermes.teams.decisions.models import Spotted, Utterance
from sync_hermes.teams.decisions.offline.acts import plain_decisions
from sync_hermes.teams.decisions.offline.context import context_features
from sync_hermes.teams.decisions.offline.passages import REACH, gather_passages
from sync_hermes.teams.decisions.offline.segment import Segment, read_segment
from sync_hermes.teams.decisions.offline.sentences import split_sentences, verbatim
from sync_hermes.teams.decisions.offline.short_meetings import short_decisions
from sync_hermes.teams.decisions.offline.weights import Weights, shipped_weights

FINDING = "Finding decisions"

# In sentences. The trees were trained only on meetings of about these lengths.
_SHORTEST, _LONGEST = 100, 1500
_WORTH_SHOWING = 0.25
_REPEAT = 0.8  # The cosine above which two sentences say the same.

_HESITATION = re.compile(
    r",?\s*(?<![\w-])(?:[Uu]+[hm]+|[Ee]rm?|[Mm]m+(?:-hmm)?|[Hh]mm+)(?![\w-])[,.]?"
    r"|(?:^|,)\s*(?:[Yy]ou know|I mean|like),"
)
_STUTTER = re.compile(r"(?<![\w'’])([^\W\d][\w'’]*(?: [\w'’]+){0,2})(?:,? \1(?![\w'’-]))+", re.I)
_OPENING = re.compile(
    r"^(?:(?:ok(?:ay)?|'kay|all ?right|so|and|but|yeah|yes|yep|oh|then|anyway|i mean)[,.:…]*\s+"
    r"|(?:well|right|good|great|fine|cool|now)[,.:]\s+)+",
    re.IGNORECASE,
)
_TRAILING = re.compile(r"(?:[\s,]+(?:and|but|so)\.?|[\s,;:…-])+$")


class _Finding(NamedTuple):
    rows: tuple[int, ...]
    quoted_to: int
    confidence: float


def spot_decisions(
    utterances: Sequence[Utterance], embedder: Embedder, progress: Progress = silent
) -> list[Spotted]:
    """Returns the decisions in meeting order."""
    sentences = split_sentences(utterances)
    if not sentences:
        return []
    parts = ceil(len(sentences) / _LONGEST)
    spotted: list[Spotted] = []
    for start, end in pairwise(len(sentences) * part // parts for part in range(parts + 1)):
        progress(FINDING, start, len(sentences))
        segment = read_segment(sentences[start:end], embedder)
        spotted += spot_in_segment(utterances, segment, shipped_weights())
    progress(FINDING, len(sentences), len(sentences))
    return spotted


def spot_in_segment(
    utterances: Sequence[Utterance], segment: Segment, weights: Weights
) -> list[Spotted]:
    findings = [*_implied(segment, weights), *_plain(segment, weights)]
    kept: list[_Finding] = []
    for finding in sorted(findings, key=lambda each: -each.confidence):
        if not any(_same(segment, finding.rows[0], other.rows[0]) for other in kept):
            kept.append(finding)
    return [_spotted(utterances, segment, each) for each in sorted(kept)]


def _is_short(segment: Segment) -> bool:
    return len(segment.sentences) < _SHORTEST


def _implied(segment: Segment, weights: Weights) -> Iterator[_Finding]:
    if _is_short(segment):
        return
    chances = weights.forest.chances(context_features(segment, weights.cues.scores(segment)))
    for passage in gather_passages(segment, chances):
        if (confidence := passage.confidence(weights.calibration)) >= _WORTH_SHOWING:
            yield _Finding(passage.rows, passage.rows[0], confidence)


def _plain(segment: Segment, weights: Weights) -> Iterator[_Finding]:
    # In a long meeting the same phrases rarely settle anything, so only the clearest count.
    find, trust, least = (
        (short_decisions, 0.8, 0.0) if _is_short(segment) else (plain_decisions, 0.4, 0.8)
    )
    for stated, accepted, clarity in find(segment, weights.acts):
        if clarity >= least:
            rows = (stated,) if accepted is None else (stated, accepted)
            yield _Finding(rows, rows[-1], trust * clarity)


def _same(segment: Segment, row: int, other: int) -> bool:
    cosine = segment.subjects[row] @ segment.subjects[other]
    return bool(cosine > (_REPEAT / 2 if abs(row - other) <= REACH else _REPEAT))


def _spotted(utterances: Sequence[Utterance], segment: Segment, finding: _Finding) -> Spotted:
    sentences = [segment.sentences[row] for row in finding.rows]
    lines = dict.fromkeys(utterances[each.pieces[0].utterance].line for each in sentences)
    return Spotted(
        text=_as_statement(sentences[0].text),
        quote=verbatim(utterances, sentences[0], segment.sentences[finding.quoted_to]),
        lines=tuple(lines),
        confidence=round(finding.confidence, 2),
    )


def _as_statement(text: str) -> str:
    words = _STUTTER.sub(r"\1", " ".join(_HESITATION.sub(" ", text).split()))
    words = _TRAILING.sub("", _OPENING.sub("", words)) or text
    ending = "" if words.rstrip("\"'”’)").endswith((".", "!", "?")) else "."
    return words[:1].upper() + words[1:] + ending
