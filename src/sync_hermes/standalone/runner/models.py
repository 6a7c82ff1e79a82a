"""What a run is given, and how it ended."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Any, NamedTuple, Protocol


class Usage(NamedTuple):
    """A run's usage so far, as Hermes counts it."""

    model: str
    tokens_in: int
    tokens_out: int
    usd: float | None  # None where Hermes knows no price.


class Gate(Protocol):
    """Decides on each tool call. It runs in the parent process, where the run cannot change it."""

    def offer(self, tools: list[str]) -> list[str]:
        """Returns the tools that the model is shown. If there are none, the model is not called."""

    def refusal(self, tool: str, arguments: dict[str, Any]) -> str | None: ...

    def confirms(self, command: str) -> bool:
        """Whether to allow a command that Hermes finds dangerous, and would ask a person about."""

    def note(self, tool: str, arguments: dict[str, Any], result: str) -> None: ...


@dataclass(frozen=True)
class Run:
    hermes: Path  # The `hermes` command, or the Python that it is installed in.
    hermes_home: Path
    folder: Path  # The working folder. Also HOME, unless `environment` sets that.
    prompt: str = field(repr=False)
    toolsets: Sequence[str]
    max_turns: int
    seconds: float
    skills: Sequence[str] = ()
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)
    most_characters: int = 100_000  # Limit on the answer.
    safe_mode: bool = False  # Uses only the home's model and keys: no plugins or MCP servers.
    personal: bool = False  # Loads the owner's SOUL.md, memory and profile.
    gate: Gate | None = None
    leaves_services: bool = False  # If the run ends with an answer, its processes may outlive it.
    # These two need a gate.
    on_usage: Callable[[Usage], None] = lambda _: None  # After each reply of the model.
    # Their values are masked in tool results, before Hermes sees them.
    secret_variables: Sequence[str] = ()
    mark: str = field(default_factory=lambda: secrets.token_hex(16))  # Tags its processes.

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
    NO_TOOLS = "no_tools"  # The model was not called, since it might have faked the work.
    NOT_STARTED = "not_started"
    CRASHED = "crashed"


@dataclass(frozen=True)
class Outcome:
    ending: Ending
    text: str = field(default="", repr=False)  # A whole answer only if the ending is ANSWERED.
    model_status: int | None = None  # The HTTP status behind a MODEL_ERROR, where there was one.
    log: str = field(default="", repr=False)  # The end of Hermes's output. It may quote anything.
