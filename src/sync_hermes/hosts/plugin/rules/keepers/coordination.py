"""Each kind of agent keeps to its scope, and a subagent learns nothing of its parent's memory."""

import json
from collections.abc import Iterator
from fnmatch import fnmatchcase

from .. import hermes, reach
from ..happenings import Breach, Kind, ToolCall, Turn
from ..keeper import Keeper
from ..remembered import entries_in

_ISOLATION = "coordination.context_isolation"
_CALLED = {
    Kind.PRIMARY: "the primary agent",
    Kind.LEAF: "a leaf subagent",
    Kind.ORCHESTRATING: "an orchestrating subagent",
    Kind.CRON: "a cron job",
    Kind.SKILL: "running one skill",
}
_RECALLING = ("memory", "session_search", "mcp_*sync_get_profile", "mcp_*sync_get_recent_decisions")
_OF_THE_PAST = ("memories", "sessions", "state.db")
_TELLING = 25  # Characters. A shorter line of memory may well be said for another reason.


class Coordination(Keeper):
    def tell(self, turn: Turn, supplied: str) -> Iterator[str]:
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
        """A search or a command can come upon those files without naming them."""
        is_isolated = call.turn.kind.is_subagent and call.turn.rules[_ISOLATION]
        return _withheld(call.turn, result) if is_isolated else result


def _recalls(call: ToolCall) -> bool:
    past = [(call.turn.places.home / name).resolve() for name in _OF_THE_PAST]
    paths = [*reach.paths_read(call), *reach.paths_written(call), *reach.paths_named(call)]
    return any(fnmatchcase(call.name, tool) for tool in _RECALLING) or any(
        path.is_relative_to(one) for path in paths for one in past
    )


def _withheld(turn: Turn, text: str) -> str:
    entries = [*entries_in(turn.places.memory), *entries_in(turn.places.user)]
    for line in {line.strip() for entry in entries for line in entry.splitlines()}:
        if len(line) >= _TELLING:
            as_json = (json.dumps(line, ensure_ascii=plain)[1:-1] for plain in (True, False))
            for spelling in (*as_json, line):
                text = text.replace(spelling, "(withheld)")
    return text
