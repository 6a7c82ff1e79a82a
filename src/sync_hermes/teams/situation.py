"""What a question calls for, and which of a team's scenarios are like it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sync_hermes.core.text import fold, mentions
from sync_hermes.signals.catalog import NAMES
from sync_hermes.signals.text import TextReader
from sync_hermes.teams.chance import FEWEST_TO_HIDE_ONE
from sync_hermes.teams.record import Array, Record
from sync_hermes.teams.sides import cited_by_each

# Likeness is the cosine of two questions, raised when they are of one kind.
_ALIKE = 0.4
_SAME_KIND = 0.25
_BARE_NAME = 0.1  # A word or two is never as near to a question as another question is.
_STATED = 0.05
_UNREMARKABLE = 0.25  # A score that most questions have on most signals.
_MOST_SIGNALS = 3
_READ_CHARACTERS = 1_000


class Situation(NamedTuple):
    calls_for: Array  # By signal. They add up to 1, or are all 0.
    likeness: Array  # By scenario, and 0 for an unlike one.


def situation_of(question: str, record: Record, reader: TextReader) -> Situation:
    question = question[:_READ_CHARACTERS]
    [topic], [scores] = reader.topics([question]), reader.scores([question])
    kinds = {one.category for one in record.scenarios if one.category}
    same = {kind for kind in kinds if mentions(question, kind) or fold(kind) == topic.category}
    of_kind = np.array([one.category in same for one in record.scenarios], bool)
    likeness = record.meanings.astype(np.float32) @ topic.vector + _SAME_KIND * of_kind
    likeness = np.where(likeness >= _ALIKE, likeness.clip(max=1), 0)

    # What people cited in like scenarios counts too, where enough did to hide any one of them.
    cited = cited_by_each(record, likeness > 0)
    counts = cited.sum(axis=0) * (np.count_nonzero(cited, axis=0) >= FEWEST_TO_HIDE_ONE)
    precedent = counts / (cited.sum() + len(NAMES))
    call = ((scores - _UNREMARKABLE).clip(0) + precedent / 2) ** 2
    call[call < max(np.sort(call)[-_MOST_SIGNALS], call.max() / 4, 0.005)] = 0
    return Situation(call / (call.sum() or 1), likeness)


def category_of(
    question: str, stated: Sequence[str], record: Record, reader: TextReader
) -> str | None:
    """Among the categories of the asker's preferences and of the team's scenarios."""
    question = question[:_READ_CHARACTERS]
    recorded = [one.category for one in record.scenarios]
    kinds = list(dict.fromkeys([*stated, *filter(None, recorded)]))
    named = {kind for kind in kinds if mentions(question, kind)}
    [topic, *labels] = reader.topics([question, *stated])
    # A category is as near as its name, or as the nearest scenario in it.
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
