"""Keeps each kind of agent within its scope, and the parent's memory from subagents."""

import json
from collections.abc import Iterator
from fnmatch import fnmatchcase

from ...shared import hermes
from .. import call_paths
from ..events import Breach, Kind, ToolCall, Turn
from ..memory_files import entries_in
from .base import RuleGroup

_ISOLATION = "coordination.context_isolation"
_CALLED = {
    Kind.PRIMARY: "the primary agent",
    Kind.LEAF: "a leaf subagent",
    Kind.ORCHESTRATING: "an orchestrating subagent",
    Kind.CRON: "a cron job",
    Kind.SKILL: "running one skill",
}
_RECALLING = ("memory", "session_search", "mcp_*sync_get_profile", "mcp_*sync_get_recent_decisions")
_HISTORY_PATHS = ("memories", "sessions", "state.db")
_SHORTEST_WITHHELD = 25  # Characters. A shorter line of memory could appear by coincidence.


class Coordination(RuleGroup):
    def prompt_sections(self, turn: Turn, supplied: str) -> Iterator[str]:
        scope = turn.rules[f"coordination.agents.{turn.kind}.scope"]
        yield f"# Your role\n\nYou are {_CALLED[turn.kind]}. Your scope is {scope}."

    def block(self, call: ToolCall) -> Breach | None:
        turn = call.turn
        denied = f"coordination.agents.{turn.kind}.denied_tools"
        names = hermes.names_of(call.name)
        if any(fnmatchcase(name, tool) for name in names for tool in turn.rules[denied]):
            return Breach(
                denied,
                f"You are {_CALLED[turn.kind]}, and may not use {call.name}. Say what is left.",
            )
        if not turn.rules[_ISOLATION]:
            return None
        if turn.kind.is_subagent and _recalls(call):
            return Breach(
                _ISOLATION,
                "A subagent gets nothing of its parent's memory or profile. Work from your task, "
                "and say in your answer what it lacks.",
            )
        if call.name == "delegate_task" and _withheld(turn, json.dumps(call.args)) != json.dumps(
            call.args
        ):
            return Breach(
                _ISOLATION,
                "The hand-off copies your memory or the user's profile. Say only what the task "
                "needs, in your own words.",
            )
        return None

    def clean(self, call: ToolCall, result: str) -> str:
        """Removes memory from a subagent's results, since a search can find it by chance."""
        is_isolated = call.turn.kind.is_subagent and call.turn.rules[_ISOLATION]
        return _withheld(call.turn, result) if is_isolated else result


def _recalls(call: ToolCall) -> bool:
    past = [(call.turn.places.home / name).resolve() for name in _HISTORY_PATHS]
    paths = [
        *call_paths.paths_read(call),
        *call_paths.paths_written(call),
        *call_paths.paths_named(call),
    ]
    return any(fnmatchcase(call.name, tool) for tool in _RECALLING) or any(
        path.is_relative_to(one) for path in paths for one in past
    )


def _withheld(turn: Turn, text: str) -> str:
    entries = [*entries_in(turn.places.memory), *entries_in(turn.places.user)]
    for line in {line.strip() for entry in entries for line in entry.splitlines()}:
        if len(line) >= _SHORTEST_WITHHELD:
            as_json = (json.dumps(line, ensure_ascii=plain)[1:-1] for plain in (True, False))
            for spelling in (*as_json, line):
                text = text.replace(spelling, "(withheld)")
    return text
