"""Fits the models that learn from the model-written examples."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from sync_hermes.core.language.embedder import DIMENSIONS, Embedder
from sync_hermes.people.signals.catalog import NAMES
from sync_hermes.people.signals.text.models import Heads, Network, ReasonModel, term_features, terms
from sync_hermes.people.signals.text.options import may_take_stance
from training.augmentation import mixtures
from training.examples import Example, label_table
from training.gradient_descent import Settings, fit_network

INVERSE_PENALTY = 15.0
# All features share one penalty, so scaling the terms down regularises them more.
WORDING_SCALE = 0.8

MIXTURES = 20_000
NETWORKS = 3
SETTINGS = Settings(epochs=8, dropout=0.7, decay=0.1)
ARGUMENT_SETTINGS = Settings(epochs=3, dropout=0.7, decay=0.3)

# These examples are few, and would otherwise be outweighed by the penalty or by the premises.
_OPTION_REPEATS = 4
_ANALYSIS_REPEATS = 10


def fit_reasons(
    reasons: Sequence[Example],
    stances: Sequence[Example],
    topics: Sequence[Example],
    embedder: Embedder,
) -> ReasonModel:
    """Questions serve as examples of naming a subject without giving a reason."""
    written = [*reasons, *(each for each in stances if each.labels)]
    questions = [Example(topic.text, frozenset()) for topic in topics]
    examples = [*written, *written, *questions, *mixtures(written, MIXTURES, seed=0)]
    vectors = embedder.token_vectors([each.text for each in examples])
    texts = [tokens.astype(np.float16) for tokens in vectors]
    targets = label_table(examples, NAMES)
    return ReasonModel(
        networks=[fit_network(texts, targets, SETTINGS, seed) for seed in range(NETWORKS)],
        gist=_fit([*written, *questions], NAMES, embedder),
    )


def fit_stances(
    stances: Sequence[Example], reasons: Sequence[Example], embedder: Embedder
) -> Heads:
    """Fits the stance model, on the many reasons too: to agree with one is to weigh its signal."""
    # Skip negatives that `may_take_stance` rejects, which would only pull similar texts to "none".
    open_to_model = [each for each in stances if each.labels or may_take_stance(each.text)]
    return _fit([*open_to_model, *open_to_model, *reasons], NAMES, embedder)


def fit_topics(examples: Sequence[Example], embedder: Embedder) -> Heads:
    return _fit(examples, sorted({label for each in examples for label in each.labels}), embedder)


def fit_leanings(options: Sequence[Example], embedder: Embedder) -> Heads:
    labels = sorted({label for each in options for label in each.labels})
    return _fit(_OPTION_REPEATS * list(options), labels, embedder)


def fit_arguments(
    premises: Sequence[Example],
    remarks: Sequence[Example],
    analysis: Sequence[Example],
    embedder: Embedder,
) -> Network:
    """Fits a network that tells value-based arguments from remarks and from neutral analysis."""
    examples = [*premises, *remarks, *_ANALYSIS_REPEATS * list(analysis)]
    vectors = embedder.token_vectors([each.text for each in examples])
    targets = (np.arange(len(examples)) < len(premises)).astype(np.float32)[:, None]
    texts = [tokens.astype(np.float16) for tokens in vectors]
    return fit_network(texts, targets, ARGUMENT_SETTINGS, seed=0)


def _fit(examples: Sequence[Example], labels: Sequence[str], embedder: Embedder) -> Heads:
    counts = Counter(term for example in examples for term in terms(example.text))
    repeated = sorted(term for term, count in counts.items() if count > 1)
    vocabulary = {term: row for row, term in enumerate(repeated)}
    rows = [
        (example.text, column)
        for example in examples
        for column in sorted(map(labels.index, example.labels)) or [len(labels)]
    ]
    features = _features([text for text, _ in rows], vocabulary, embedder)
    model = LogisticRegression(C=INVERSE_PENALTY, max_iter=1000)
    model.fit(features, [column for _, column in rows])
    weights = model.coef_.T.astype(np.float32)
    meaning, wording = np.split(weights, [DIMENSIONS])
    return Heads(
        labels=tuple(labels),
        vocabulary=vocabulary,
        meaning=meaning,
        wording=wording * WORDING_SCALE,
        bias=model.intercept_.astype(np.float32),
    )


def _features(
    texts: Sequence[str], vocabulary: Mapping[str, int], embedder: Embedder
) -> sparse.csr_array:
    wording = sparse.lil_array((len(texts), len(vocabulary)))
    for row, text in enumerate(texts):
        known, value = term_features(text, vocabulary)
        wording[row, known] = value * WORDING_SCALE
    return sparse.hstack([embedder.embed(texts), wording], format="csr")
