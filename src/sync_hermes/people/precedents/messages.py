"""Works out what a message is about, and whether it calls for a decision. Nothing is stored."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from sync_hermes.core.language.embedder import DIMENSIONS, Embedder, Vectors, pooled
from sync_hermes.core.language.terms import terms_of

FILE_NAME = "messages.npz"

_PASSAGE_CHARACTERS = 500  # About what the embedder reads of a text.
_LEAST_LENGTH = 0.6  # A vector shorter than this is mostly noise, and is not scaled to length 1.
FOREIGN = 0.15  # From this `foreignness` on, a message counts as not English.
_FEW_KNOWN = 0.3  # A share of a message's terms.


class MessageModel(NamedTuple):
    """Fitted by `training/build_messages.py`."""

    weights: Vectors  # Turn `features_of` into the log odds that a message calls for a decision.
    bias: float
    term_weights: dict[str, float]  # The same for terms. Its keys are the everyday words.
    stop_words: frozenset[str]
    languages: Vectors  # Orthonormal rows: the embedding directions that encode a text's language.
    forms: Vectors  # More such rows, for forms of question such as "Should I ...?"


class Message(NamedTuple):
    vector: Vectors  # The embedding of the message's start.
    subjects: Vectors  # `subjects_of` the message's start, and of its end if it is long.
    foreignness: float  # The share of the embedding that encodes only its non-English language.
    terms: frozenset[str]  # Without stop words.
    rare_terms: frozenset[str]
    calls_for_a_decision: float  # A probability.


def read_message(embedder: Embedder, text: str) -> Message:
    model = shipped_model()
    passages = [text[:_PASSAGE_CHARACTERS]]
    if len(text) > _PASSAGE_CHARACTERS:  # In a long message, the question may come at either end.
        passages.append(text[-_PASSAGE_CHARACTERS:])
    features = np.array([features_of(tokens) for tokens in embedder.token_vectors(passages)])
    log_odds = max(
        float(row @ model.weights) + model.bias + _by_terms(model, passage)
        for row, passage in zip(features, passages, strict=True)
    )
    vectors, terms = features[:, -DIMENSIONS:], frozenset(terms_of(text))
    foreignness = foreignness_of(vectors[0])
    rare_terms = frozenset(term for term in terms if term not in model.term_weights)
    if foreignness >= FOREIGN and len(rare_terms) > (1 - _FEW_KNOWN) * len(terms) > 1:
        log_odds = max(log_odds, 0)  # The model cannot judge a language that it never saw.
    return Message(
        vector=vectors[0],
        subjects=subjects_of(vectors),
        foreignness=foreignness,
        terms=terms - model.stop_words,
        rare_terms=rare_terms,
        calls_for_a_decision=float(1 / (1 + np.exp(-log_odds))),
    )


def features_of(tokens: Vectors) -> Vectors:
    """Pools the inner layer, which encodes a request's form, and the last, for its subject."""
    form = tokens[:, :DIMENSIONS].mean(axis=0)
    return np.concatenate([form / np.linalg.norm(form), pooled(tokens)])


def foreignness_of(vector: Vectors) -> float:
    return float(np.sum((shipped_model().languages @ vector) ** 2))


def subjects_of(vectors: Vectors) -> Vectors:
    """Removes the directions of language and question form, and scales to at most length 1.

    Otherwise any two Portuguese texts look alike to an English embedder, as do any two short
    questions that begin with "Should".
    """
    model = shipped_model()
    rest = vectors - sum((vectors @ rows.T) @ rows for rows in (model.languages, model.forms))
    unit: Vectors = rest / np.maximum(np.linalg.norm(rest, axis=1, keepdims=True), _LEAST_LENGTH)
    return unit


@cache
def shipped_model() -> MessageModel:
    with files(__package__).joinpath(FILE_NAME).open("rb") as file, np.load(file) as saved:
        terms = dict(zip(saved["terms"].tolist(), saved["term_weights"].tolist(), strict=True))
        stop_words = frozenset(saved["terms"][saved["is_a_stop_word"]].tolist())
        directions = saved["languages"], saved["forms"]
        return MessageModel(saved["weights"], float(saved["bias"]), terms, stop_words, *directions)


def _by_terms(model: MessageModel, passage: str) -> float:
    known = [model.term_weights[one] for one in set(terms_of(passage)) if one in model.term_weights]
    return float(sum(known) / len(known) ** 0.5) if known else 0.0
