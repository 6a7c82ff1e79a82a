"""Computes features of each sentence's context that do not depend on the meeting's subject."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from sync_hermes.teams.decisions.offline.scorers import Array, logistic
from sync_hermes.teams.decisions.offline.segment import Segment, unit

NEARBY = 4  # Sentences each way over which the second cue score is averaged.

_REPLIES = (
    {"okay", "alright", "right"},
    {"yeah", "yes", "yep"},
    {"?"},
    {"no", "not"},
    {"we", "us"},
)


def context_features(segment: Segment, cues: Array) -> Array:
    """Returns a row of features per sentence. `cues` has the two scores of each one's wording."""
    chances = logistic(cues[:, 0]) * segment.has_subject
    words = np.array([len(each.text.split()) for each in segment.sentences])
    speakers = np.unique([each.speaker or "" for each in segment.sentences], return_inverse=True)[1]
    columns = [
        cues[:, 0],
        *(around(cues[:, 1], -reach, reach) for reach in (NEARBY, 15)),
        *(around(chances, *span) for span in ((-2, -1), (1, 2), (-8, -1), (1, 8), (-30, 30))),
        np.arange(len(words)) / len(words),
        *_length_and_reply_features(segment, words),
        *_speaker_features(speakers, words, chances),
        *_topic_features(segment, speakers, chances),
        *_repeated_words(segment, speakers),
    ]
    return np.column_stack(columns).astype(np.float32)


def around(values: Array, first: int, last: int) -> Array:
    """For each row, the mean of the rows from `first` to `last` places after it."""
    count = len(values)
    sums = np.concatenate([np.zeros((1, *values.shape[1:])), np.cumsum(values, axis=0)])
    rows = np.arange(count)
    total: Array = sums[(rows + last + 1).clip(0, count)] - sums[(rows + first).clip(0, count)]
    return total / (last - first + 1)


def _length_and_reply_features(segment: Segment, words: Array) -> Iterator[Array]:
    subject = np.array([len(each.subject) for each in segment.wordings])
    yield from (words, subject, subject / words)
    yield from (around(np.log(words), *span) for span in ((-3, -1), (1, 3), (-15, 15)))
    for reply in _REPLIES:
        said = np.array([not reply.isdisjoint(each.frame) for each in segment.wordings])
        yield from (around(said, *span) for span in ((-4, -1), (1, 4), (-12, 12)))


def _speaker_features(speakers: Array, words: Array, chances: Array) -> Iterator[Array]:
    """Features of who speaks. Whoever opens and closes a meeting is likely to be its chair."""
    rows = np.arange(len(words))
    at_an_end = np.abs(rows / len(rows) - 0.5) > 0.42
    for amounts in (words, words * at_an_end, chances):
        totals = np.bincount(speakers, amounts)
        yield totals[speakers] / max(float(np.linalg.norm(totals)), 1e-6)
    changes = np.diff(speakers, prepend=-1) != 0
    yield from (around(changes, *span) for span in ((-3, 0), (1, 3), (-15, 15)))
    lately = around((speakers[:, None] == np.unique(speakers)) * words[:, None], -10, 10)
    yield lately[rows, speakers] / lately.sum(axis=1)


def _topic_features(segment: Segment, speakers: Array, chances: Array) -> Iterator[Array]:
    """Features of where else a sentence's topic comes up, and whether the topic then changes."""
    likeness = segment.likeness()
    echo = np.maximum(likeness - 0.3, 0)
    rows = np.arange(len(chances))
    ahead = rows - rows[:, None]
    close = np.abs(ahead) <= 12
    for side in (ahead < 0, ahead > 0):
        for where in (side & close, side & ~close):
            yield from ((likeness * where).max(axis=1), (echo * where).sum(axis=1))
    yield echo @ chances
    yield echo @ chances / (echo.sum(axis=1) + 0.3)
    yield chances - ((likeness > 0.45) * chances).max(axis=1)
    yield (echo * (speakers != speakers[:, None])).sum(axis=1)
    yield (echo * (ahead > 0)).sum(axis=1) / (echo.sum(axis=1) + 0.1)
    yield segment.subjects @ unit(segment.subjects.sum(axis=0))
    own = unit(segment.subjects - segment.subjects.mean(axis=0)) * segment.has_subject[:, None]
    for reach in (5, 15):
        before, after = unit(around(own, -reach, -1)), unit(around(own, 1, reach))
        yield from ((a * b).sum(axis=1) for a, b in ((before, after), (before, own), (own, after)))


def _repeated_words(segment: Segment, speakers: Array) -> Iterator[Array]:
    stems = [sorted({word.rstrip("s")[:6] for word in each.subject}) for each in segment.wordings]
    places = defaultdict(list)
    for row, said in enumerate(stems):
        for stem in said:
            places[stem].append(row)
    often = {stem: np.log(len(rows)) for stem, rows in places.items()}
    shared = {stem: min(len(set(speakers[rows])) - 1, 3) for stem, rows in places.items()}
    bunched = {stem: np.log1p((np.diff(rows) < 15).sum()) for stem, rows in places.items()}
    for measure in (often, shared, bunched):
        values = [[measure[stem] for stem in said] or [0] for said in stems]
        yield from (np.array([summary(each) for each in values]) for summary in (max, sum))
