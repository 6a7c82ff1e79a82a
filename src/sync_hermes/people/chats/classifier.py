"""Small linear models that judge a paragraph or a clause. `training/build_chats.py` fits them."""

import math
import re
import string
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise, repeat
from typing import NamedTuple

import numpy as np

from sync_hermes.core.language.embedder import DIMENSIONS, Embedder, Vectors, pooled
from sync_hermes.core.progress import Progress, silent
from sync_hermes.people.chats.own_words import GAP, Span, clauses_of, sentences_of
from sync_hermes.people.precedents.messages import foreignness_of

FILE_NAME = "weights.npz"

_FORM_WEIGHT = 1.5  # Of the embedding, against the word pairs.
_FOREIGN = 0.25  # A short English line with a foreign name in it stays below this.
_TOKEN = re.compile(r"\w+|[?:]")
_SPACED_OUT = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))


class Judgment(NamedTuple):
    """The first four are probabilities for a paragraph, and the next three for a clause."""

    decides: float  # It states a lasting decision of the writer's own.
    takes_back: float
    hands_over: float  # It introduces a pasted text, or asks for work on one.
    pretends: float  # It starts a role play or a story.
    is_the_choice: float
    is_a_reason: float
    is_a_retraction: float  # Such as "scratch that", or "I cancelled the plan".
    is_foreign: bool  # Not English, so the probabilities are rough.
    vector: Vectors


HEADS = Judgment._fields[:7]


class Clause(NamedTuple):
    span: Span
    sentence: Span
    judgment: Judgment


class Weights(NamedTuple):
    words: dict[bytes, float]  # For `quick_score`.
    common: frozenset[str]  # Words that say nothing of what a decision is about.
    rows: dict[str, int]  # Each term's row in `by_term`.
    by_term: Vectors  # This and the next two have a column for each of `HEADS`.
    by_form: Vectors
    bias: Vectors
    plainness: Vectors  # For each row.


def quick_score(text: str) -> float:
    """Ranks a paragraph by its words alone, about a thousand times faster than `judge`."""
    words = set(words_of(text))
    return sum(map(shipped_weights().words.get, words, repeat(0.0))) / math.sqrt(len(words) or 1)


def plainness_of(clause: str) -> float:
    """How plainly its wording states a decision, as "we chose" does. About 0 for not at all."""
    return float(shipped_weights().plainness[_rows_of(clause)].sum())


def judge(embedder: Embedder, texts: Sequence[str], progress: Progress = silent) -> list[Judgment]:
    weights, judgments = shipped_weights(), []
    texts = [text.replace(GAP, "") for text in texts]
    for text, tokens in zip(texts, embedder.token_vectors(texts, progress), strict=True):
        rows = _rows_of(text)
        by_terms = weights.by_term[rows].sum(axis=0) / (len(rows) or 1) ** 0.5
        odds = np.exp(form_of(tokens) @ weights.by_form + by_terms + weights.bias)
        vector = pooled(tokens)
        rest = foreignness_of(vector) >= _FOREIGN, vector
        judgments.append(Judgment._make([*(odds / (1 + odds)).tolist(), *rest]))
    return judgments


def judge_clauses(
    embedder: Embedder, texts: Sequence[str], progress: Progress = silent
) -> list[list[Clause]]:
    """Returns the clauses of each text, but for those of a question."""
    places = [
        (number, span, sentence)
        for number, text in enumerate(texts)
        for sentence in sentences_of(text)
        if text[sentence[1] - 1] != "?"
        for span in clauses_of(text, sentence)
    ]
    judged = judge(embedder, [texts[number][slice(*span)] for number, span, _ in places], progress)
    clauses: list[list[Clause]] = [[] for _ in texts]
    for (number, span, sentence), judgment in zip(places, judged, strict=True):
        clauses[number].append(Clause(span, sentence, judgment))
    return clauses


def words_of(text: str) -> list[bytes]:
    """Works on bytes, since `str.translate` is slow outside ASCII."""
    return text.lower().replace("’", "'").encode(errors="ignore").translate(_SPACED_OUT).split()


def words_and_pairs_of(text: str) -> list[str]:
    """Words and pairs of words. People leave out apostrophes, so these do too."""
    words = _TOKEN.findall(text.lower().replace("'", "").replace("’", ""))
    return [*words, *map(" ".join, pairwise(["^", *words]))]


def form_of(tokens: Vectors) -> Vectors:
    """Pools the embedder's inner layer, which tells more of how a text is put than of its topic."""
    mean: Vectors = tokens[:, :DIMENSIONS].mean(axis=0)
    return mean * np.float32(_FORM_WEIGHT / np.linalg.norm(mean))


def _rows_of(text: str) -> list[int]:
    rows = shipped_weights().rows
    return sorted({rows[one] for one in words_and_pairs_of(text) if one in rows})


@cache
def shipped_weights() -> Weights:
    with files(__package__).joinpath(FILE_NAME).open("rb") as file, np.load(file) as saved:
        return Weights(
            dict(zip(saved["words"].tolist(), saved["by_word"].tolist(), strict=True)),
            frozenset(saved["common"].tolist()),
            {term: row for row, term in enumerate(saved["terms"].tolist())},
            *(
                saved[name].astype(np.float32)
                for name in ("by_term", "by_form", "bias", "plainness")
            ),
        )
