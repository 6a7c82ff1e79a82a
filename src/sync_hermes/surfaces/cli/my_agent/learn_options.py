"""What the person asked of `learn`, by its flags or in `setup`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

ReaderName = Literal["offline", "llm", "hermes"]

MOST_PASSAGES = 1_000


class LearnOptions(NamedTuple):
    reader: ReaderName | None = None
    speakers: Sequence[str] = ()
    home: Path | None = None  # Hermes's.
    most: int = MOST_PASSAGES
    again: bool = False
    agrees: bool = False
    asks: bool = False
    as_json: bool = False
