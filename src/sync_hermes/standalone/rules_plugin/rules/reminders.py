"""Adds a reminder to a tool's result when it applies, at most once in a turn."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..events import Outcome, ToolCall, Turn
from ..external_calls import Read, Write, acts_of_command
from ..steps import output_of, step_failed, went_wrong
from ..urls import live_urls_in, shown
from .base import RuleGroup

# Matches an order. "Never eats meat" and "Use of tabs is banned" are facts, and do not match.
_ORDER = re.compile(
    r"(?:^|[.!;:] )[-* ]{0,4}(?:"
    r"(?:always|never) (?!\w{1,30}(?:[^s\W]s|ed)\b|been\b|on\b|in\b|at\b|an?\b|the\b)"
    r"|(?:do not|don['’]t|you (?:must|should)|make sure|be sure|remember to|please) "
    r"|(?:use|run|avoid|ask|respond|reply|answer|write|keep|ensure|prefer|call|check|be) "
    r"(?!(?:\w{1,30} )?(?:is|are|was|were|takes)\b|of\b|cases?\b))",
    re.IGNORECASE | re.MULTILINE,
)
_CHANGING = ("edit", "patch", "write_file", "remove_file")
_AT_THE_CAUSE = "correct the step where the fault begins, and add no workaround after it."


@dataclass
class _Reminded:
    skill: str | None = None  # The last skill that this turn loaded.
    once: set[str] = field(default_factory=set)  # Reminders already given in this turn.


class Reminders(RuleGroup):
    def begin(self, turn: Turn) -> None:
        said = turn.session.state(_Reminded)
        said.skill, said.once = turn.skill, set()

    def observe(self, call: ToolCall, outcome: Outcome) -> str | None:
        said, notes = call.turn.session.state(_Reminded), []
        if call.name == "skill_view" and not outcome.failed:
            said.skill = call.text("name")
        for rule, remind in (
            ("reminders.facts_in_memory", _of_facts),
            ("reminders.mend_the_cause", _of_the_cause),
            ("reminders.check_deploys", _of_the_live_url),
        ):
            if call.turn.rules[rule] and (note := remind(call, outcome)) and note not in said.once:
                said.once.add(note)
                notes.append(note)
        return " ".join(notes) or None


def _of_facts(call: ToolCall, outcome: Outcome) -> str | None:
    if call.name != "memory" or outcome.failed:
        return None
    entries = (one.get("content") for one in _operations(call) if one.get("action") != "remove")
    if not any(isinstance(entry, str) and _ORDER.search(entry[:5_000]) for entry in entries):
        return None
    return (
        "That entry reads as an order, which a later conversation would obey over the user's own "
        'words. Replace it with the fact behind it: "The user prefers short answers", not '
        '"Always be brief".'
    )


def _of_the_cause(call: ToolCall, outcome: Outcome) -> str | None:
    if call.name == "skill_manage":
        if outcome.failed or not any(one.get("action") in _CHANGING for one in _operations(call)):
            return None
        return f"If this change mends a fault of the skill's, {_AT_THE_CAUSE}"
    skill = call.turn.session.state(_Reminded).skill
    if not skill or not step_failed(call, outcome):
        return None
    return f"If the skill {skill[:64]} led to this failure, mend it or propose how: {_AT_THE_CAUSE}"


def _of_the_live_url(call: ToolCall, outcome: Outcome) -> str | None:
    if call.name != "terminal":
        return None
    is_due = False
    for act in acts_of_command(call.text("command")):
        if isinstance(act, Write) and act.is_deploy:
            is_due = True
        elif isinstance(act, Read) and act.urls:
            is_due = False
    if not is_due or went_wrong(call, outcome):
        return None
    where = "".join(f" ({shown(url)})" for url in live_urls_in(output_of(outcome))[:1])
    return f"Once the deploy is through, check that the change shows at its live URL{where}."


def _operations(call: ToolCall) -> list[Mapping[str, Any]]:
    several = call.args.get("operations")
    given = several if isinstance(several, list) else []
    return [call.args, *(one for one in given if isinstance(one, dict))]
