"""Turns picked passages into filed drafts, offline or with the person's model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from sync_hermes.api.drafts import Draft
from sync_hermes.api.readings import ReadingTask
from sync_hermes.core.errors import Unavailable
from sync_hermes.core.language.embedder import DIMENSIONS, Embedder, Vectors
from sync_hermes.core.language.llm import CutOff
from sync_hermes.core.progress import Progress
from sync_hermes.people.chats.classifier import judge
from sync_hermes.people.chats.filing import Filing
from sync_hermes.people.chats.offline import decisions_in
from sync_hermes.people.chats.passages import Picked
from sync_hermes.people.chats.reading import Reading, passage_line, time_of
from sync_hermes.people.chats.reversals import Statement, sources_taken_back
from sync_hermes.people.reading.answers import Malformed

PASSAGES_A_CALL = 20  # More findings than this may not fit in a model's answer.
READING = "The model reads"

_MOST_FAILURES_IN_A_ROW = 3
_MAY_BE_REVERSED = 0.3  # The likeness from which a draft is shown beside a passage.
_DRAFTS_A_PASSAGE = 2
_MAY_TAKE_BACK = 0.15


@dataclass
class ModelOutcome:
    refused: int = 0  # Findings that failed our checks.
    unread: int = 0  # Passages for which no usable answer came.
    cause: str = ""


def learn_offline(
    picked: Sequence[Picked], filing: Filing, embedder: Embedder, progress: Progress
) -> None:
    """What a model has read is left out, since its verdict is the better one."""
    picked = [one for one in picked if one.passage.source not in filing.read]
    decisions = {one.passage.source: one for one in decisions_in(picked, embedder, progress)}
    dated = [
        (passage.at, Statement(passage.source, passage.chat, passage.place, passage.text, its))
        for passage, its in picked
        if not its.is_foreign
    ]
    in_hand = {one.source for _, one in dated}
    earlier = [one for one in filing.pending.values() if one.source not in in_hand]
    for draft, its in zip(
        earlier, judge(embedder, [one.rationale for one in earlier]), strict=True
    ):
        dated.append((time_of(draft), Statement(str(draft.source), None, 0, draft.rationale, its)))
    gone = sources_taken_back([one for _, one in sorted(dated, key=lambda pair: pair[0])], embedder)
    filing.file(
        [one for source, one in decisions.items() if source not in gone],
        [one.id for one in filing.pending.values() if one.source in gone],
    )


def likeliest(picked: Sequence[Picked], most: int) -> list[Picked]:
    ranked = sorted(picked, key=lambda one: -max(one.judgment.decides, one.judgment.takes_back))
    return ranked[:most]


def with_later_reversals(unread: Sequence[Picked], read: Sequence[Picked]) -> list[Picked]:
    """Adds the passages, read before, that may reverse an unread one. Returns all, oldest first."""
    times = np.array([one.passage.at for one in unread])
    vectors = np.array([one.judgment.vector for one in unread]).reshape(-1, DIMENSIONS)
    reversals = [
        one
        for one in read
        if one.judgment.takes_back >= _MAY_TAKE_BACK
        and any(vectors[times < one.passage.at] @ one.judgment.vector >= _MAY_BE_REVERSED)
    ]
    return sorted([*unread, *reversals], key=lambda one: one.passage)


def characters_in(picked: Sequence[Picked]) -> int:
    return sum(len(passage_line(1, one.passage)) for one in picked)


def learn_with_model(
    picked: Sequence[Picked],
    ask: Callable[[ReadingTask], str],
    filing: Filing,
    embedder: Embedder,
    progress: Progress,
) -> ModelOutcome:
    """Files after each answer, so that a run which is stopped loses one call at most."""
    outcome, related = ModelOutcome(), _RelatedDrafts(picked, filing, embedder)
    done, size, failures = 0, PASSAGES_A_CALL, 0
    while done < len(picked) and not filing.no_room and failures < _MOST_FAILURES_IN_A_ROW:
        progress(READING, done, len(picked))
        batch = picked[done : done + size]
        reading = Reading([one.passage for one in batch], related.to(batch, picked[done:]))
        try:
            checked = reading.check(ask(reading.task()))
        except (CutOff, Malformed) as error:
            if isinstance(error, CutOff) and len(batch) > 1:
                size = len(batch) // 2
                continue
            outcome.cause = str(error) or "The model cut off its answer."
            outcome.unread, failures = outcome.unread + len(batch), failures + 1
        except Unavailable as error:
            outcome.cause = str(error)
            break
        else:
            filing.file(
                checked.decisions, checked.taken_back, [one.source for one in reading.passages]
            )
            outcome.refused, failures = outcome.refused + checked.refused, 0
        done += len(batch)
    if outcome.cause:
        outcome.unread += len(picked) - done
    return outcome


class _RelatedDrafts:
    """Finds the pending drafts that some passages may reverse, or be reversed by."""

    def __init__(self, picked: Sequence[Picked], filing: Filing, embedder: Embedder) -> None:
        self._chats = {one.passage.source: one.passage.chat for one in picked}
        self._filing, self._embedder = filing, embedder
        self._vectors: dict[str, Vectors] = {}

    def to(self, batch: Sequence[Picked], unread: Sequence[Picked]) -> list[Draft]:
        """A draft of a passage that is still to be read is left out, since it will be replaced."""
        coming = {one.passage.source for one in unread}
        drafts = [one for one in self._filing.pending.values() if one.source not in coming]
        new = {
            one.id: f"{one.question} {one.rationale}"
            for one in drafts
            if one.id not in self._vectors
        }
        self._vectors.update(zip(new, self._embedder.embed([*new.values()]), strict=True))
        related: dict[str, Draft] = {}
        for passage, judgment in batch:
            likeness = {one.id: float(self._vectors[one.id] @ judgment.vector) for one in drafts}
            alike = [one for one in drafts if likeness[one.id] >= _MAY_BE_REVERSED]
            alike.sort(key=lambda one: likeness[one.id])
            same_chat = [one for one in drafts if self._chats.get(str(one.source)) == passage.chat]
            related |= {
                one.id: one
                for one in alike[-_DRAFTS_A_PASSAGE:] + sorted(same_chat, key=time_of)[-1:]
            }
        return list(related.values())
