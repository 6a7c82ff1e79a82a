"""From utterances to the decisions in them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import ceil
from typing import NamedTuple

from sync_hermes.core.progress import Progress, silent
from sync_hermes.decisions.models import Spotted, Utterance
from sync_hermes.decisions.offline.acts import plain_decisions
from sync_hermes.decisions.offline.context import context_features
from sync_hermes.decisions.offline.passages import REACH, gather_passages
from sync_hermes.decisions.offline.sentences import split_sentences, verbatim
from sync_hermes.decisions.offline.short import short_decisions
from sync_hermes.decisions.offline.statement import tidy
from sync_hermes.decisions.offline.stretch import Stretch, read_stretch
from sync_hermes.decisions.offline.weights import Weights, shipped_weights
from sync_hermes.language.embedder import Embedder

FINDING = "Finding decisions"

# In sentences. The trees know meetings of about these lengths, and no others.
_SHORTEST, _LONGEST = 100, 1500
_WORTH_SHOWING = 0.25
_REPEAT = 0.8  # The cosine above which two sentences say the same.


class _Finding(NamedTuple):
    rows: tuple[int, ...]
    quoted_to: int
    confidence: float


def spot_decisions(
    utterances: Sequence[Utterance], embedder: Embedder, progress: Progress = silent
) -> list[Spotted]:
    """In meeting order."""
    sentences = split_sentences(utterances)
    if not sentences:
        return []
    parts = ceil(len(sentences) / _LONGEST)
    spotted: list[Spotted] = []
    for start, end in pairwise(len(sentences) * part // parts for part in range(parts + 1)):
        progress(FINDING, start, len(sentences))
        stretch = read_stretch(sentences[start:end], embedder)
        spotted += spot_in_stretch(utterances, stretch, shipped_weights())
    progress(FINDING, len(sentences), len(sentences))
    return spotted


def spot_in_stretch(
    utterances: Sequence[Utterance], stretch: Stretch, weights: Weights
) -> list[Spotted]:
    findings = [*_implied(stretch, weights), *_plain(stretch, weights)]
    kept: list[_Finding] = []
    for finding in sorted(findings, key=lambda each: -each.confidence):
        if not any(_same(stretch, finding.rows[0], other.rows[0]) for other in kept):
            kept.append(finding)
    return [_spotted(utterances, stretch, each) for each in sorted(kept)]


def _is_short(stretch: Stretch) -> bool:
    return len(stretch.sentences) < _SHORTEST


def _implied(stretch: Stretch, weights: Weights) -> Iterator[_Finding]:
    if _is_short(stretch):
        return
    chances = weights.forest.chances(context_features(stretch, weights.cues.scores(stretch)))
    for passage in gather_passages(stretch, chances):
        if (confidence := passage.confidence(weights.calibration)) >= _WORTH_SHOWING:
            yield _Finding(passage.rows, passage.rows[0], confidence)


def _plain(stretch: Stretch, weights: Weights) -> Iterator[_Finding]:
    # In long, loose talk the same words mostly settle nothing, so only the clearest count.
    find, trust, least = (
        (short_decisions, 0.8, 0.0) if _is_short(stretch) else (plain_decisions, 0.4, 0.8)
    )
    for stated, accepted, clarity in find(stretch, weights.acts):
        if clarity >= least:
            rows = (stated,) if accepted is None else (stated, accepted)
            yield _Finding(rows, rows[-1], trust * clarity)


def _same(stretch: Stretch, row: int, other: int) -> bool:
    cosine = stretch.subjects[row] @ stretch.subjects[other]
    return bool(cosine > (_REPEAT / 2 if abs(row - other) <= REACH else _REPEAT))


def _spotted(utterances: Sequence[Utterance], stretch: Stretch, finding: _Finding) -> Spotted:
    sentences = [stretch.sentences[row] for row in finding.rows]
    lines = dict.fromkeys(utterances[each.pieces[0].utterance].line for each in sentences)
    return Spotted(
        text=tidy(sentences[0].text),
        quote=verbatim(utterances, sentences[0], stretch.sentences[finding.quoted_to]),
        lines=tuple(lines),
        confidence=round(finding.confidence, 2),
    )
