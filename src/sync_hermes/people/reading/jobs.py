"""The interface that a feature implements to have a model read for it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple

from sync_hermes.access.call import Call
from sync_hermes.api.readings import ReadingKind, ReadingQuery
from sync_hermes.people.reading.answers import AnswerT


class Due(NamedTuple):
    text: str  # Contains only what the caller may read.
    subject: Any  # JSON that identifies what the text showed, to match the answer against.


class Checked(NamedTuple):
    done: bool  # If false, the job has written nothing.
    found: int
    problems: list[str]


@dataclass(frozen=True)
class ReadingJob(Generic[AnswerT]):
    kind: ReadingKind
    instructions: str
    answer: type[AnswerT]
    due: Callable[[Call, ReadingQuery], Due | None]
    # Gets `Due.subject`, and takes the tenant's lock itself.
    accept: Callable[[Call, Any, AnswerT], Checked]
    start_over: Callable[[Call], None] = lambda call: None
