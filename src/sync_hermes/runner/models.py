"""What a run is given, and how it ended."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Any, NamedTuple, Protocol


class Usage(NamedTuple):
    """Of a run so far, as Hermes counts it."""

    model: str
    tokens_in: int
    tokens_out: int
    usd: float | None  # None where Hermes knows no price.


class Gate(Protocol):
    """Is asked about each call of a tool. It lives in the parent, out of the run's reach."""

    def offer(self, tools: list[str]) -> list[str]:
        """Which of Hermes's tools the model is shown. With none, the model is not asked."""

    def refusal(self, tool: str, arguments: dict[str, Any]) -> str | None: ...

    def confirms(self, command: str) -> bool:
        """Where Hermes would ask a person about a command that it finds dangerous."""

    def note(self, tool: str, arguments: dict[str, Any], result: str) -> None: ...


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
    safe_mode: bool = False  # Of the home, only its model and its keys: no plugin, no MCP server.
    personal: bool = False  # As the home's owner: with its SOUL.md, memory and profile.
    gate: Gate | None = None
    leaves_services: bool = False  # What it started may outlive it, if it ends with an answer.
    # These two need a gate.
    on_usage: Callable[[Usage], None] = lambda _: None  # After each reply of the model.
    secret_variables: Sequence[str] = ()  # Hermes and its model never see these in a tool's result.
    mark: str = field(default_factory=lambda: secrets.token_hex(16))  # Of all that it starts.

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
