"""A segment of a meeting: consecutive sentences, with the inputs that the models need."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sync_hermes.core.language.embedder import DIMENSIONS, Embedder, Vectors
from sync_hermes.core.progress import Progress, silent
from sync_hermes.teams.decisions.offline.frames import Wording, read_wording
from sync_hermes.teams.decisions.offline.sentences import Sentence


class Segment(NamedTuple):
    sentences: Sequence[Sentence]
    wordings: Sequence[Wording]
    frames: Vectors
    # Embeddings of whole sentences, or zero for one without a subject. They are only compared with
    # each other, so the model cannot learn a subject from them.
    subjects: Vectors

    @property
    def has_subject(self) -> NDArray[np.bool_]:
        return np.array([bool(each.subject) for each in self.wordings])

    def likeness(self) -> Vectors:
        """Returns the cosine of each pair of sentences, after subtracting the segment's mean."""
        present = self.has_subject
        mean = self.subjects.sum(axis=0) / max(present.sum(), 1)
        own = unit((self.subjects - mean) * present[:, None])
        likeness: Vectors = own @ own.T
        np.fill_diagonal(likeness, 0)
        return likeness


def read_segment(
    sentences: Sequence[Sentence], embedder: Embedder, progress: Progress = silent
) -> Segment:
    wordings = [read_wording(each.text) for each in sentences]
    frames = [" ".join(each.frame) for each in wordings]
    texts = [s.text if w.subject else "" for s, w in zip(sentences, wordings, strict=True)]
    distinct = sorted({*frames, *texts})
    vectors = dict(zip(distinct, embedder.embed(distinct, progress), strict=True))
    vectors[""] = np.zeros(DIMENSIONS, dtype=np.float32)
    return Segment(
        sentences,
        wordings,
        frames=np.array([vectors[frame] for frame in frames]),
        subjects=np.array([vectors[text] for text in texts]),
    )


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6)
    return scaled.astype(np.float32)
