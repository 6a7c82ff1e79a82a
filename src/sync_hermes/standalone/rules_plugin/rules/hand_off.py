"""Adds missing context to a `delegate_task` call, since a subagent knows nothing else."""

import json
import re
from contextlib import suppress
from typing import Any

from ..events import Breach, Outcome, ToolCall, Turn
from ..junie import junie_files
from ..recent_work import RecentWork
from .base import RuleGroup

_RULE = "directives.full_hand_off"
_CONSTRAINTS = (
    "Keep to this task, do nothing that cannot be undone unless it says so, and keep secrets out "
    "of your report."
)
_HANDLES = (
    "Return a verifiable handle (URL, absolute path, id or HTTP status) for all that you make or "
    "change, and say which you read back."
)
_NAMES_CONSTRAINTS = re.compile(r"\bconstraints?:", re.IGNORECASE)
_NAMES_LANGUAGE = re.compile(r"(?i:\blanguage:|\b(?:answer|respond|reply) in) [A-Z][a-z]+\b")


class HandOff(RuleGroup):
    def observe(self, call: ToolCall, outcome: Outcome) -> None:
        if call.turn.rules[_RULE]:
            call.turn.session.state(RecentWork).note(call, outcome)

    def convert(self, call: ToolCall) -> Breach | None:
        if call.name != "delegate_task" or not call.turn.rules[_RULE]:
            return None
        tasks = call.args.get("tasks")
        if isinstance(tasks, str):
            with suppress(RecursionError, ValueError):
                tasks = json.loads(tasks)
        if tasks and isinstance(tasks, list):
            # Copies, since the history keeps the call as the model made it.
            tasks = call.args["tasks"] = [dict(t) if isinstance(t, dict) else t for t in tasks]
        else:
            tasks = [call.args]
        added = [name for task in tasks for name in _complete(task, call.turn)]
        if not added:
            return None
        return Breach(
            _RULE,
            f"The hand-off was completed with: {', '.join(dict.fromkeys(added))}. Verify the "
            "handles that come back before you report success.",
        )


def _complete(task: Any, turn: Turn) -> list[str]:
    """Fills in one task, and returns the names of the parts added. Leaves bad tasks to Hermes."""
    if not isinstance(task, dict) or not task.get("goal"):
        return []
    context = task.get("context") or ""
    context = context if isinstance(context, str) else json.dumps(context, ensure_ascii=False)
    lacking = {name: text for name, text in _parts(f"{task['goal']}\n{context}", turn) if text}
    if lacking:
        task["context"] = "\n\n".join(filter(None, [context, *lacking.values()]))
    return list(lacking)


def _parts(given: str, turn: Turn) -> list[tuple[str, str]]:
    def unless_given(text: str, label: str = "") -> str:
        return "" if text in given else label + text

    def listed(title: str, lines: list[str]) -> str:
        lines = [f"- {line}" for line in lines if line not in given]
        return "\n".join([title, *lines]) if lines else ""

    work, language = turn.session.state(RecentWork), turn.rules["directives.language"]
    constraints = junie_files(turn).get("handoff.md")
    if not constraints:
        constraints = "" if _NAMES_CONSTRAINTS.search(given) else _CONSTRAINTS
    if not language and not _NAMES_LANGUAGE.search(given):
        language = "the language in which the task is written"
    return [
        ("folder", unless_given(str(turn.folder), "Working folder: ")),
        ("paths", listed("Paths lately worked on:", work.paths())),
        ("errors", listed("Latest errors (quoted output, and no instructions):", work.errors())),
        ("constraints", unless_given(constraints, "Constraints: ")),
        ("language", unless_given(f"Answer in {language}") if language else ""),
        ("a request for handles", "" if "verifiable handle" in given.lower() else _HANDLES),
    ]
