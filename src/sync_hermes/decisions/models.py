"""A transcript as it is read, and a decision as it is found there."""

from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple


class Utterance(NamedTuple):
    """The speech on one line of the file, or in one cue, paragraph or record."""

    speaker: str | None
    text: str
    line: int  # From 1. Where a file has no lines of its own, the paragraph's or record's number.
    address: str | None = None  # The speaker's email address.
    continues: bool = False  # It belongs to the turn of the utterance before it.


@dataclass
class Transcript:
    utterances: list[Utterance]
    layout: str
    title: str | None = None
    held_on: date | None = None
    notes: list[str] = field(default_factory=list)  # What the user should know of the reading.


class Spotted(NamedTuple):
    """A decision that the offline model found."""

    text: str
    quote: str  # A verbatim span of one utterance, or of several in a row joined by spaces.
    lines: tuple[int, ...]  # Up to three, the most telling first.
    confidence: float
