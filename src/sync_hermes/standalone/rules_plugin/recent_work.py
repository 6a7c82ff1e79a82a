"""Remembers the paths and errors of recent steps for hand-offs, leaving out memory and profile."""

import json
import re
from collections import deque
from contextlib import suppress
from typing import NamedTuple

from ..shared import hermes
from ..shared.secrets import redacted
from ..shared.secrets.known_values import secrets_in
from .events import Outcome, ToolCall
from .external_calls import is_ours
from .places import Places
from .steps import is_step, output_of, step_failed, went_wrong

_MOST_PATHS = 10
_MOST_ERRORS = 3
_PATCHED = re.compile(r"^\*\*\* (?:Update|Add) File: (.{1,500})$", re.MULTILINE)
_PERSONAL = re.compile(r"memories\b|USER\.md|MEMORY\.md|sync-hermes [a-z]|/api/agent/")


class _Step(NamedTuple):
    attempt: int  # The same when a step is tried again.
    paths: list[str]
    error: str


class RecentWork:
    def __init__(self) -> None:
        self._steps: deque[_Step] = deque(maxlen=30)

    def note(self, call: ToolCall, outcome: Outcome) -> None:
        if not is_step(call) or is_ours(call) or call.name == "delegate_task":
            return
        attempt = hash((call.name, call.text("command") or call.text("path")))
        if step_failed(call, outcome):
            self._steps.append(_Step(attempt, [], _error_of(call, outcome)))
        elif not went_wrong(call, outcome):
            self._steps.append(_Step(attempt, _paths_of(call), ""))

    def paths(self) -> list[str]:
        newest_first = (path for step in reversed(self._steps.copy()) for path in step.paths)
        return list(dict.fromkeys(newest_first))[:_MOST_PATHS]

    def errors(self) -> list[str]:
        """Returns the latest errors, except those of steps that have since succeeded."""
        latest = {step.attempt: step.error for step in self._steps.copy()}
        return list(filter(None, latest.values()))[-_MOST_ERRORS:]


def _paths_of(call: ToolCall) -> list[str]:
    if call.name not in ("read_file", "write_file", "patch"):
        return []
    named = [call.text("path"), *_PATCHED.findall(call.text("patch"))[:_MOST_PATHS]]
    paths = (call.turn.resolve(name.strip()) for name in named if name)
    private = call.turn.places.memory.parent.resolve()
    return [redacted(str(path)) for path in paths if not path.is_relative_to(private)]


def _error_of(call: ToolCall, outcome: Outcome) -> str:
    output = output_of(outcome)
    if _PERSONAL.search(json.dumps(call.args)) or _quotes_memory(output, call.turn.places):
        return ""
    # Redacted before it is cut, since half a key is no longer recognised.
    known = secrets_in(call.turn.places.env)
    ending = " | ".join(redacted(output, known).strip().splitlines()[-4:])[-400:]
    what = " ".join(redacted(call.text("command")[:4_000], known).split())[:120] or call.name
    error = f"`{what}`: {ending or 'failed with no output'}"
    return "" if hermes.looks_injected(error) else error


def _quotes_memory(output: str, places: Places) -> bool:
    for path in (places.memory, places.user, places.feedback_log, places.conversation_log):
        with suppress(OSError), path.open("rb") as file:
            lines = file.read(100_000).decode("utf-8", "replace").splitlines()
            if any(len(line) >= 8 and line[:60] in output for line in map(str.strip, lines)):
                return True
    return False
