"""What rules are given and return: sessions, turns, tool calls, outcomes and breaches."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ..shared import hermes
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
    role: Kind | None = None  # Set only for a subagent.
    _states: dict[type, Any] = field(default_factory=dict)

    def state(self, kind: type[T]) -> T:
        """Returns a rule group's state for this conversation, created as `kind()` on first use."""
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
    history: Sequence[Mapping[str, Any]] = ()  # At the start of the turn, including `message`.
    skill: str | None = None  # The skill that started the turn.
    is_private: bool = False  # The home's owner is talking, and nobody else reads the answer.
    is_review: bool = False  # True in Hermes's background review of a conversation.
    was_refused: bool = False
    routes: list[Route] = field(default_factory=list)  # One for each model call so far.

    @property
    def folder(self) -> Path:
        """The terminal's working folder, which follows `cd`. On a gateway, file tools ignore it."""
        key = hermes.call("tools.approval", "get_current_session_key", default="")
        moved = key and hermes.call("tools.terminal_tool", "get_session_cwd", key)
        return self.resolve(moved or ".")

    def resolve(self, path: str) -> Path:
        """Resolves a path as Hermes's file tools would, following links."""
        found = hermes.call("tools.file_tools", "_resolve_path_for_task", path, self.task_id)
        return Path(found or path).expanduser().resolve()


class ToolCall(NamedTuple):
    turn: Turn
    name: str
    args: dict[str, Any]
    request_id: str = ""  # The same for all tool calls in one model reply.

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
        """A nonzero exit code is no failure if Hermes explains it, as for `grep` with no match."""
        fields = self.fields
        exited_badly = fields.get("exit_code") and not fields.get("exit_code_meaning")
        return bool(fields.get("error") or fields.get("success") is False or exited_badly)


class Breach(NamedTuple):
    rule: str  # Its name in `rules.yaml`.
    message: str  # Shown to the model or the user, and logged. Never holds a secret.
