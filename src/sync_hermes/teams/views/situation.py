"""Finds the signals that a question calls for, its category, and the scenarios similar to it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sync_hermes.core.text import fold, mentions
from sync_hermes.people.signals.catalog import NAMES
from sync_hermes.people.signals.text import TextReader
from sync_hermes.teams.views.record import Array, TeamRecord
from sync_hermes.teams.views.side_signals import cited_by_each
from sync_hermes.teams.views.statistics import FEWEST_TO_HIDE_ONE

# Likeness is the cosine of two questions, plus a bonus if they have the same category.
_ALIKE = 0.4
_SAME_KIND = 0.25
_BARE_NAME = 0.1  # A bonus for a category's name, which is too short to score like a question.
_STATED = 0.05
_UNREMARKABLE = 0.25  # A score that most questions have on most signals.
_MOST_SIGNALS = 3
_READ_CHARACTERS = 1_000


class Situation(NamedTuple):
    calls_for: Array  # A weight per signal. They add up to 1, or are all 0.
    likeness: Array  # A score per scenario, which is 0 unless it is similar.


def situation_of(question: str, record: TeamRecord, reader: TextReader) -> Situation:
    question = question[:_READ_CHARACTERS]
    [topic], [scores] = reader.topics([question]), reader.scores([question])
    kinds = {one.category for one in record.scenarios if one.category}
    same = {kind for kind in kinds if mentions(question, kind) or fold(kind) == topic.category}
    of_kind = np.array([one.category in same for one in record.scenarios], bool)
    likeness = record.meanings.astype(np.float32) @ topic.vector + _SAME_KIND * of_kind
    likeness = np.where(likeness >= _ALIKE, likeness.clip(max=1), 0)

    # Also count signals cited in similar scenarios, if enough people did to hide any one of them.
    cited = cited_by_each(record, likeness > 0)
    counts = cited.sum(axis=0) * (np.count_nonzero(cited, axis=0) >= FEWEST_TO_HIDE_ONE)
    precedent = counts / (cited.sum() + len(NAMES))
    call = ((scores - _UNREMARKABLE).clip(0) + precedent / 2) ** 2
    call[call < max(np.sort(call)[-_MOST_SIGNALS], call.max() / 4, 0.005)] = 0
    return Situation(call / (call.sum() or 1), likeness)


def category_of(
    question: str, stated: Sequence[str], record: TeamRecord, reader: TextReader
) -> str | None:
    """Returns the question's nearest category among the asker's and the team's, if any is near."""
    question = question[:_READ_CHARACTERS]
    recorded = [one.category for one in record.scenarios]
    kinds = list(dict.fromkeys([*stated, *filter(None, recorded)]))
    named = {kind for kind in kinds if mentions(question, kind)}
    [topic, *labels] = reader.topics([question, *stated])
    # A category scores by its name or by its nearest scenario, whichever is closer.
    nearness = [float(label.vector @ topic.vector) + _BARE_NAME for label in labels]
    nearness += (record.meanings.astype(np.float32) @ topic.vector).tolist()
    candidates = [
        (
            near
            + _SAME_KIND * (fold(kind) == topic.category)
            + _STATED * (kind in stated)
            + (kind in named),
            kind,
        )
        for near, kind in zip(nearness, [*stated, *recorded], strict=True)
        if kind
    ]
    near, kind = max(candidates, default=(0, None))
    return kind if near >= _ALIKE else None
