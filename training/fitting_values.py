"""Fits the value model to the ValueEval training premises, and to a teacher model's scores."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from sync_hermes.core.language.embedder import Embedder
from sync_hermes.people.signals.text.models import (
    BUCKETS,
    Array,
    Network,
    Spelling,
    ValueModel,
    letter_runs,
    spelling_features,
)
from training.examples import Example, label_table
from training.gradient_descent import Settings, fit_network
from training.teacher import Teacher
from training.value_eval import CATEGORIES

NETWORKS = 5
SETTINGS = Settings(epochs=12, dropout=0.4, decay=0.3)
TEACHER_NETWORKS = 3
TEACHER_SETTINGS = Settings(epochs=6, dropout=0.7, decay=0.5)
# Annotators disagree on these labels, so a stronger model's probabilities are a steadier target.
TEACHER_SHARE = 0.7
INVERSE_PENALTY = 2.0
# Most premises are about security. Everyday reasons are not, so all signals get one base rate.
BASE_RATE = 0.2


def fit_values(premises: Sequence[Example], embedder: Embedder, teacher: Teacher) -> ValueModel:
    signals = tuple(CATEGORIES)
    # The corpus's own twenty categories are learned alongside, which helps, and then dropped.
    categories = sorted({label for each in premises for label in each.labels} - set(signals))
    targets = label_table(premises, [*signals, *categories])
    texts = [each.text for each in premises]
    taught = TEACHER_SHARE * _judged(texts, targets, teacher) + (1 - TEACHER_SHARE) * targets
    tokens = list(embedder.token_vectors(texts))
    present = targets[:, : len(signals)]
    shift = (logit(BASE_RATE) - logit(present.mean(axis=0))).astype(np.float32)
    networks = [fit_network(tokens, taught, SETTINGS, seed) for seed in range(NETWORKS)]
    spelling = _fit_spelling(texts, present)
    return ValueModel(
        labels=signals,
        networks=[_for_signals(network, shift) for network in networks],
        spelling=spelling._replace(bias=spelling.bias + shift),
    )


def _judged(texts: Sequence[str], targets: Array, teacher: Teacher) -> Array:
    """Each label's probability, by networks that read the teacher's vectors."""
    tokens = teacher.token_vectors(texts)
    seeds = range(TEACHER_NETWORKS)
    networks = [fit_network(tokens, targets, TEACHER_SETTINGS, seed) for seed in seeds]
    return expit([np.mean([one.log_odds(each) for one in networks], axis=0) for each in tokens])


def _for_signals(network: Network, shift: Array) -> Network:
    kept = slice(len(shift))
    return network._replace(
        attention=network.attention[:, kept],
        vote=network.vote[:, kept],
        bias=network.bias[kept] + shift,
    )


def _fit_spelling(texts: Sequence[str], targets: Array) -> Spelling:
    seen = Counter(bucket for text in texts for bucket in letter_runs(text))
    counts = np.array([seen[bucket] for bucket in range(BUCKETS)])
    rarity = np.where(counts > 2, 1 + np.log(len(texts) / (1 + counts)), 0).astype(np.float32)
    features = sparse.lil_array((len(texts), BUCKETS))
    for row, text in enumerate(texts):
        buckets, values = spelling_features(text, rarity)
        features[row, buckets] = values
    rows = features.tocsr()
    models = [
        LogisticRegression(C=INVERSE_PENALTY, max_iter=1000).fit(rows, column)
        for column in targets.T
    ]
    return Spelling(
        rarity=rarity,
        vote=np.array([model.coef_[0] for model in models], dtype=np.float32).T,
        bias=np.array([model.intercept_[0] for model in models], dtype=np.float32),
    )
