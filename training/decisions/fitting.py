"""Fits the offline decision model."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from sync_hermes.core.language.embedder import Embedder
from sync_hermes.teams.decisions.offline.acts import ACTS
from sync_hermes.teams.decisions.offline.context import NEARBY, around, context_features
from sync_hermes.teams.decisions.offline.frames import Wording
from sync_hermes.teams.decisions.offline.passages import REACH, gather_passages
from sync_hermes.teams.decisions.offline.scorers import Array, Forest, Linear
from sync_hermes.teams.decisions.offline.segment import Segment, read_segment
from sync_hermes.teams.decisions.offline.sentences import Sentence
from sync_hermes.teams.decisions.offline.weights import Weights
from training.decisions.ami import Meeting, score

FOLDS = 5

Read = tuple[Meeting, Segment]

_SUGGESTING = {"should", "could", "let", "will", "going", "decided", "agree"}
# Details to append to the examples, so that the model learns that they do not change the act.
_TAILS = (
    "starting Monday",
    "for the next quarter",
    "because it is cheaper and we have the people",
    "on the call with Acme",
    "and keep the rest as it is",
    "at the end of the week",
    "so that new customers can use it",
    "instead of the other one",
    "with a check after two weeks",
    "in all of our offices",
)


def fit(meetings: Sequence[Read], embedder: Embedder) -> tuple[Weights, list[Weights]]:
    """Returns the final weights, and for each meeting the weights that were fitted without it.

    Each stage trains on held-out scores of the stage before, which resemble the scores in real use.
    """
    series = sorted({meeting.series for meeting, _ in meetings})
    folds = [series.index(meeting.series) % FOLDS for meeting, _ in meetings]
    # The last split leaves nothing out.
    splits = [[row for row, fold in enumerate(folds) if fold != out] for out in range(FOLDS + 1)]
    cues = [_fit_cues([meetings[row] for row in rows]) for rows in splits]
    features = [
        context_features(segment, cues[fold].scores(segment))
        for (_, segment), fold in zip(meetings, folds, strict=True)
    ]
    forests = [_fit_forest([(meetings[row], features[row]) for row in rows]) for rows in splits]
    chances = [forests[fold].chances(each) for each, fold in zip(features, folds, strict=True)]
    calibration = _calibrate(meetings, chances)
    acts = _fit_acts(meetings, embedder)
    weights = [Weights(a, acts, b, calibration) for a, b in zip(cues, forests, strict=True)]
    return weights[-1], [weights[fold] for fold in folds]


def _annotated(meeting: Meeting, segment: Segment) -> Array:
    gold = {line for lines in meeting.decisions for line in lines}
    return np.array([any(p.utterance + 1 in gold for p in s.pieces) for s in segment.sentences])


def _fit_cues(meetings: Sequence[Read]) -> Linear:
    segments = [segment for _, segment in meetings]
    vectorizer = TfidfVectorizer(analyzer=Wording.terms, min_df=5, use_idf=False)
    terms = vectorizer.fit_transform([each for segment in segments for each in segment.wordings])
    rows = np.concatenate([segment.has_subject for segment in segments])
    frames = np.vstack([segment.frames for segment in segments])
    gold = np.concatenate([_annotated(*each) for each in meetings])
    by_terms = LogisticRegression(class_weight={True: 3}).fit(terms[rows], gold[rows])
    by_frame = LogisticRegression(C=0.5, class_weight={True: 3}).fit(frames[rows], gold[rows])
    offsets = range(-NEARBY, NEARBY + 1)
    window = sparse.diags([1 / len(offsets)] * len(offsets), offsets, (len(gold),) * 2).tocsr()
    nearby = LogisticRegression(C=3, solver="liblinear", random_state=0)
    nearby.fit(window[rows] @ terms, around(gold, -REACH, REACH)[rows] > 0)
    return Linear(
        vectorizer.vocabulary_,
        wording=np.column_stack([by_terms.coef_[0] / 2, nearby.coef_[0]]),
        meaning=np.column_stack([by_frame.coef_[0] / 2, np.zeros(frames.shape[1])]),
        bias=np.array([(by_terms.intercept_[0] + by_frame.intercept_[0]) / 2, 0]),
    )


def _fit_forest(examples: Sequence[tuple[Read, Array]]) -> Forest:
    model = HistGradientBoostingClassifier(
        learning_rate=0.03,
        max_iter=200,
        max_depth=4,
        min_samples_leaf=60,
        max_features=0.25,
        l2_regularization=10,
        max_bins=32,
        early_stopping=False,
        random_state=0,
    ).fit(
        np.vstack([features[read[1].has_subject] for read, features in examples]),
        np.concatenate([_annotated(*read)[read[1].has_subject] for read, _ in examples]),
    )
    # scikit-learn has no public view of these trees.
    trees = [tree.nodes for (tree,) in model._predictors]
    sizes = np.array([len(tree) for tree in trees])
    roots, nodes = np.cumsum(sizes) - sizes, np.concatenate(trees)
    left, right = (
        np.where(nodes["is_leaf"], np.arange(len(nodes)), nodes[side] + np.repeat(roots, sizes))
        for side in ("left", "right")
    )
    value = nodes["value"] + model._baseline_prediction.item() / len(trees)
    return Forest(roots, nodes["feature_idx"], nodes["num_threshold"], left, right, value)


def _calibrate(meetings: Sequence[Read], chances: Sequence[Array]) -> Array:
    evidence, right = [], []
    for (meeting, segment), each in zip(meetings, chances, strict=True):
        found, matched = [], 0
        for passage in gather_passages(segment, each):
            found.append([segment.sentences[row].pieces[0].utterance + 1 for row in passage.rows])
            before, matched = matched, score([meeting], [found]).matched
            evidence.append(passage.evidence)
            right.append(matched > before)
    model = LogisticRegression().fit(evidence, right)
    return np.append(model.coef_[0], model.intercept_)


def _fit_acts(meetings: Sequence[Read], embedder: Embedder) -> Linear:
    examples = [*_written_acts(), *((text, "other") for text in _ordinary_talk(meetings))]
    segment = read_segment([Sentence(None, text, ()) for text, _ in examples], embedder)
    vectorizer = TfidfVectorizer(analyzer=Wording.terms, use_idf=False)
    terms = vectorizer.fit_transform(segment.wordings)
    model = LogisticRegression(C=20, max_iter=500)
    model.fit(sparse.hstack([terms, segment.frames]), [ACTS.index(act) for _, act in examples])
    wording, meaning = np.split(model.coef_.T, [terms.shape[1]])
    return Linear(vectorizer.vocabulary_, wording, meaning, model.intercept_)


def _written_acts() -> Iterator[tuple[str, str]]:
    draw = random.Random(0)
    for act in ACTS:
        path = Path(__file__).parent / "acts" / f"{act}.txt"
        for line in path.read_text(encoding="utf-8").splitlines():
            if not line.startswith("#"):
                # An opening word says little about the act.
                yield from ((opening + line, act) for opening in ("", "Okay, ", "So "))
                if act not in ("assents", "objects") and line.count(" ") > 3:
                    for tail in draw.sample(_TAILS, 2):
                        yield f"{line[:-1]} {tail}{line[-1]}", act


def _ordinary_talk(meetings: Sequence[Read]) -> list[str]:
    """Samples real speech as negative examples, since it is longer and looser than written ones."""
    texts = [
        sentence.text
        for _, segment in meetings
        for sentence, wording in zip(segment.sentences, segment.wordings, strict=True)
        if len(wording.subject) > 1 and _SUGGESTING.isdisjoint(wording.frame)
    ]
    return random.Random(0).sample(texts, 600)
