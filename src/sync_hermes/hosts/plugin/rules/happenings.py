"""What a rule is asked about: an agent, its turn, a call of a tool, and how that came out."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from . import hermes
from .places import Places

T = TypeVar("T")


class Kind(StrEnum):
    PRIMARY = "primary"
    LEAF = "leaf"
    ORCHESTRATING = "orchestrating"
    CRON = "cron"
    SKILL = "skill"

    @property
    def is_subagent(self) -> bool:
        return self in (Kind.LEAF, Kind.ORCHESTRATING)


@dataclass
class Session:
    """One agent's conversation, for as long as this process lasts."""

    id: str
    role: Kind | None = None  # Of a subagent.
    _states: dict[type, Any] = field(default_factory=dict)

    def state(self, kind: type[T]) -> T:
        """What one keeper remembers of this conversation. It starts as `kind()`."""
        state: T = self._states.get(kind) or self._states.setdefault(kind, kind())
        return state


class Route(NamedTuple):
    provider: str
    model: str


@dataclass
class Turn:
    places: Places
    rules: Mapping[str, Any]
    session: Session
    kind: Kind = Kind.PRIMARY
    task_id: str = ""
    message: str = ""
    history: Sequence[Mapping[str, Any]] = ()  # As it stood at the start, with that message.
    skill: str | None = None  # The one that started it.
    is_private: bool = False  # The home's owner is talking, and nobody else reads the answer.
    is_review: bool = False  # Hermes's own look back over a conversation, in the background.
    was_refused: bool = False
    routes: list[Route] = field(default_factory=list)  # Of each call of a model so far.

    @property
    def folder(self) -> Path:
        """The terminal's, which `cd` moves. On a gateway, the file tools do not follow it."""
        key = hermes.call("tools.approval", "get_current_session_key", default="")
        moved = key and hermes.call("tools.terminal_tool", "get_session_cwd", key)
        return self.resolve(moved or ".")

    def resolve(self, path: str) -> Path:
        """As Hermes's file tools would, with links followed."""
        found = hermes.call("tools.file_tools", "_resolve_path_for_task", path, self.task_id)
        return Path(found or path).expanduser().resolve()


class ToolCall(NamedTuple):
    turn: Turn
    name: str
    args: dict[str, Any]
    request_id: str = ""  # The same for all the calls of one reply of the model's.

    def text(self, argument: str) -> str:
        value = self.args.get(argument)
        return value if isinstance(value, str) else ""


@dataclass
class Outcome:
    text: str

    @cached_property
    def fields(self) -> dict[str, Any]:
        """Empty unless the result is a JSON object."""
        try:
            parsed = json.loads(self.text)
        except (RecursionError, ValueError):
            return {}
        return parsed if isinstance(parsed, dict) else {}

    @property
    def failed(self) -> bool:
        """Hermes explains an exit code that is no failure, such as that of `grep` with no match."""
        fields = self.fields
        exited_badly = fields.get("exit_code") and not fields.get("exit_code_meaning")
        return bool(fields.get("error") or fields.get("success") is False or exited_badly)


class Breach(NamedTuple):
    rule: str  # Its name in `rules.yaml`.
    message: str  # For the model or the user, and for the log: it never holds a secret.
