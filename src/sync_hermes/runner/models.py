"""What a run is given, and how it ended."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path


@dataclass(frozen=True)
class Run:
    hermes: Path  # The `hermes` command, or the Python that it is installed in.
    hermes_home: Path
    folder: Path  # Where it works. Also its HOME, unless `environment` names another.
    prompt: str = field(repr=False)
    toolsets: Sequence[str]
    max_turns: int
    seconds: float
    skills: Sequence[str] = ()
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)
    most_characters: int = 100_000  # Of the answer.

    def __post_init__(self) -> None:
        if not self.toolsets or not all(self.toolsets):
            raise ValueError("Name a run's toolsets. With none, Hermes would offer all its tools.")


class Ending(Enum):
    ANSWERED = "answered"
    OUT_OF_TURNS = "out_of_turns"
    TOO_LONG = "too_long"
    TIMED_OUT = "timed_out"
    MODEL_ERROR = "model_error"
    CANCELLED = "cancelled"
    NO_TOOLS = "no_tools"  # The model was not asked, since it would have improvised.
    NOT_STARTED = "not_started"
    CRASHED = "crashed"


@dataclass(frozen=True)
class Outcome:
    ending: Ending
    text: str = field(default="", repr=False)  # A whole answer only if the ending is ANSWERED.
    model_status: int | None = None  # The HTTP status behind a MODEL_ERROR, where there was one.
    log: str = field(default="", repr=False)  # The end of Hermes's output. It may quote anything.
