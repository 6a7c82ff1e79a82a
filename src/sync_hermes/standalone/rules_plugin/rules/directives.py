"""Adds the active directives, and the project's `.junie` files, to the system prompt."""

from collections.abc import Iterator

from ..events import Turn
from ..junie import junie_files
from .base import RuleGroup

_DIRECTIVES = {
    "directives.one_in_progress": "On a checklist, keep at most one item in progress.",
    "directives.complete_one_at_a_time": "Complete an item as soon as it is done, one in a reply.",
    "directives.revise_failed": "Cancel an item that failed, and add a revised one in that call.",
    "coordination.verification_required": (
        "After an external write, read its handle (URL, path, HTTP status) back before you "
        "report success. If you cannot, say that it is unverified."
    ),
    "directives.read_back": "Read or run what you edited before you finish.",
    "directives.full_hand_off": (
        "A hand-off gives paths, errors, constraints and language, and asks for handles."
    ),
}


class Directives(RuleGroup):
    def prompt_sections(self, turn: Turn, supplied: str) -> Iterator[str]:
        if lines := [f"- {text}" for rule, text in _DIRECTIVES.items() if turn.rules[rule]]:
            yield "\n".join(["## Task directives", *lines])
        for name, text in junie_files(turn).items():
            if text not in supplied:
                yield f"## The project's .junie/{name}\n{text}"
