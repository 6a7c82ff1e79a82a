"""Types for a parsed transcript, and for a decision found in it."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from sync_hermes.core.text import fold


class Utterance(NamedTuple):
    """The speech on one line of the file, or in one cue, paragraph or record."""

    speaker: str | None
    text: str
    line: int  # Counts from 1. In a file without lines, the paragraph's or record's number.
    address: str | None = None  # The speaker's email address.
    continues: bool = False  # Whether it continues the previous utterance's turn.


def is_quoted(said: Collection[Utterance], quote: str, lines: Collection[int]) -> bool:
    """Whether a decision's quote, found on `lines`, may come from any of these utterances."""
    return any(one.line in lines or fold(quote) in fold(one.text) for one in said)


@dataclass
class Transcript:
    utterances: list[Utterance]
    layout: str
    title: str | None = None
    held_on: date | None = None
    notes: list[str] = field(default_factory=list)  # Messages for the user about the parsing.


class Spotted(NamedTuple):
    """A decision that the offline model found."""

    text: str
    quote: str  # A verbatim span of one utterance, or of several in a row joined by spaces.
    lines: tuple[int, ...]  # Up to three, the strongest evidence first.
    confidence: float
