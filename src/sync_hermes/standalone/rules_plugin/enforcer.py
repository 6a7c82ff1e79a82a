"""Dispatches Hermes's hooks to the rule groups.

Hermes carries on when a hook raises, so every hook that guards something catches its own errors and
blocks.
"""

import json
import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

from ..shared import hermes
from ..shared.request_text import add_to_system
from ..shared.secrets import redacted
from . import journal
from .events import Breach, Outcome, Route, ToolCall, Turn
from .fake_reply import refusal
from .places import Places
from .rulebook import Rulebook
from .rules import rule_groups
from .rules.base import RuleGroup
from .turns import Turns, text_in

T = TypeVar("T")

_log = logging.getLogger(__name__)


class Enforcer:
    def __init__(self, places: Places) -> None:
        self._places = places
        self._turns = Turns(places)
        self._groups = rule_groups(places)
        # Whether each running call was blocked. After Hermes 0.19, `check_call` runs inside
        # `run_call`.
        self._blocked: dict[str, bool] = {}

    def note_subagent(self, *, child_session_id: str = "", child_role: str = "", **_: Any) -> None:
        self._turns.note_subagent(child_session_id, child_role)

    def begin_turn(self, **about: Any) -> None:
        self._begin(about)

    def add_context(
        self, *, request: dict[str, Any], api_mode: str = "", **about: Any
    ) -> dict[str, Any] | None:
        turn, supplied = self._turn(about), _system_prompt_of(request)
        if hermes.ignores_personal_files():
            return None
        sections = self._each(lambda group: list(group.prompt_sections(turn, supplied)))
        if text := "\n\n".join(filter(None, (one for some in sections for one in some))):
            # Change the request in place too: Hermes 0.19 keeps only the last plugin's result.
            add_to_system(request, api_mode, text)
        return {"request": request}

    def call_model(
        self, *, request: object, next_call: Callable[..., object], **about: Any
    ) -> object:
        turn = self._turn(about)
        if breach := self._first_breach(turn, None, lambda group: group.refuse(turn)):
            turn.was_refused = True
            return refusal(turn, breach.message)
        turn.routes.append(Route(about.get("provider") or "", about.get("model") or ""))
        if breach := next(self._each(lambda group: group.divert(turn)), None):
            self._record(turn, None, "diverted", breach)
            return None  # Given no reply, Hermes falls back at once.
        return next_call(request)

    def check_call(self, *, tool_name: str = "", args: Any = None, **about: Any) -> object:
        call = self._call(tool_name, args, about)
        breach = self._first_breach(call.turn, tool_name, lambda group: group.block(call))
        if breach and (key := _key_of(tool_name, about)) in self._blocked:
            self._blocked[key] = True
        return breach and {"action": "block", "message": f"Blocked by a rule. {breach.message}"}

    def run_call(
        self, *, tool_name: str, args: Any, next_call: Callable[..., object], **about: Any
    ) -> object:
        call, notes = self._call(tool_name, args, about), []
        try:
            for breach in filter(None, [group.convert(call) for group in self._groups]):
                self._record(call.turn, tool_name, "converted", breach)
                notes.append(breach.message)
        except Exception as error:
            return self._withheld(call, error)
        if key := _key_of(tool_name, about):
            self._blocked[key] = False
        try:
            result = next_call(call.args)
        finally:
            was_blocked = self._blocked.pop(key, False)
        if was_blocked or not isinstance(result, str):  # A result that is not text is a picture.
            return result
        try:
            for group in self._groups:
                result = group.clean(call, result)
        except Exception as error:
            return self._withheld(call, error)
        outcome = Outcome(result)
        for seen in self._each(lambda group: group.observe(call, outcome)):
            if isinstance(seen, Breach):
                self._record(call.turn, tool_name, "undone", seen)
            notes.append(seen.message if isinstance(seen, Breach) else seen)
        return _with_notes(outcome, notes)

    def before_stopping(self, *, attempt: int = 0, **about: Any) -> object:
        turn = self._turn(about)
        if attempt or not (breach := next(self._each(lambda group: group.before_stop(turn)), None)):
            return None
        self._record(turn, None, "held", breach)
        return {"action": "continue", "message": breach.message}

    def amend_answer(self, *, response_text: str = "", **about: Any) -> str | None:
        turn = self._turn(about)
        lines = list(self._each(lambda group: group.amend(turn, response_text)))
        return "\n\n".join([response_text, *lines]) if lines else None

    def end_turn(self, *, assistant_response: str = "", **about: Any) -> None:
        turn = self._turn(about)
        if not turn.was_refused:
            list(self._each(lambda group: group.end(turn, assistant_response)))

    def _begin(self, about: dict[str, Any]) -> Turn:
        try:
            rules = Rulebook.read(self._places).values
        except (OSError, TypeError, ValueError):
            rules = {}  # Every gate then raises, which blocks.
        turn = self._turns.begin(rules, **about)
        list(self._each(lambda group: group.begin(turn)))
        return turn

    def _turn(self, about: dict[str, Any]) -> Turn:
        return self._turns.find(**about) or self._begin(about)

    def _call(self, name: str, args: object, about: dict[str, Any]) -> ToolCall:
        given = dict(args) if isinstance(args, dict) else {}
        return ToolCall(self._turn(about), name, given, about.get("api_request_id") or "")

    def _each(self, ask: Callable[[RuleGroup], T | None]) -> Iterator[T]:
        """Yields each group's answer, and logs errors. Only for hooks that guard nothing."""
        for group in self._groups:
            try:
                if answer := ask(group):
                    yield answer
            except Exception:
                _log.exception("A rule failed: %s", type(group).__name__)

    def _first_breach(
        self, turn: Turn, tool: str | None, ask: Callable[[RuleGroup], Breach | None]
    ) -> Breach | None:
        try:
            breach = next(filter(None, map(ask, self._groups)), None)
        except Exception as error:
            breach = self._fault(error)
        if breach:
            self._record(turn, tool, "blocked" if tool else "refused", breach)
        return breach

    def _withheld(self, call: ToolCall, error: Exception) -> str:
        breach = self._fault(error)
        self._record(call.turn, call.name, "blocked", breach)
        return json.dumps({"error": breach.message})

    def _fault(self, error: Exception) -> Breach:
        """Names only the error's type, since its message may quote what was being checked."""
        return Breach(
            "fault",
            f"The rules could not be checked ({type(error).__name__}), so this goes no further. "
            f"The user can see why with `sync-hermes rules check --home {self._places.home}`.",
        )

    def _record(self, turn: Turn, tool: str | None, action: str, breach: Breach) -> None:
        with suppress(Exception):  # A full disk must not lift a block.
            entry = {"rule": breach.rule, "action": action, "agent": turn.kind, "tool": tool}
            journal.append(self._places.block_log, entry | {"why": redacted(breach.message)})


def _key_of(tool: str, about: dict[str, Any]) -> str:
    """Identifies a call. Empty for a call from inside `execute_code`, which has no id."""
    id_ = about.get("tool_call_id")
    return f"{about.get('turn_id')} {id_} {tool}" if id_ else ""


def _system_prompt_of(request: dict[str, Any]) -> str:
    messages = request.get("messages") or ()
    first = [one for one in messages[:1] if one.get("role") in ("system", "developer")]
    return text_in([request.get("system"), request.get("instructions"), *first])


def _with_notes(outcome: Outcome, notes: list[str]) -> str:
    if not notes:
        return outcome.text
    if outcome.fields:
        return json.dumps({**outcome.fields, "rules": " ".join(notes)}, ensure_ascii=False)
    return "\n\n".join([outcome.text, *notes])
