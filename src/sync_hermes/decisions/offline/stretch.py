"""A run of sentences, with everything about them that the models read."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sync_hermes.core.progress import Progress, silent
from sync_hermes.decisions.offline.sentences import Sentence
from sync_hermes.decisions.offline.wording import Wording, read_wording
from sync_hermes.language.embedder import DIMENSIONS, Embedder, Vectors


class Stretch(NamedTuple):
    sentences: Sequence[Sentence]
    wordings: Sequence[Wording]
    frames: Vectors
    # Only ever compared with each other, so no subject can be learned from them.
    # Zero for a sentence without one.
    subjects: Vectors

    @property
    def has_subject(self) -> NDArray[np.bool_]:
        return np.array([bool(each.subject) for each in self.wordings])

    def likeness(self) -> Vectors:
        """Of each sentence to each other, beyond what the whole stretch has in common."""
        present = self.has_subject
        mean = self.subjects.sum(axis=0) / max(present.sum(), 1)
        own = unit((self.subjects - mean) * present[:, None])
        likeness: Vectors = own @ own.T
        np.fill_diagonal(likeness, 0)
        return likeness


def read_stretch(
    sentences: Sequence[Sentence], embedder: Embedder, progress: Progress = silent
) -> Stretch:
    wordings = [read_wording(each.text) for each in sentences]
    frames = [" ".join(each.frame) for each in wordings]
    texts = [s.text if w.subject else "" for s, w in zip(sentences, wordings, strict=True)]
    distinct = sorted({*frames, *texts})
    vectors = dict(zip(distinct, embedder.embed(distinct, progress), strict=True))
    vectors[""] = np.zeros(DIMENSIONS, dtype=np.float32)
    return Stretch(
        sentences,
        wordings,
        frames=np.array([vectors[frame] for frame in frames]),
        subjects=np.array([vectors[text] for text in texts]),
    )


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6)
    return scaled.astype(np.float32)
