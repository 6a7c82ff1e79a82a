"""Models Hermes's checklist, and predicts what a call would do to it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, NamedTuple

from ..shared.secrets import redacted
from .events import Outcome, ToolCall
from .steps import CHECKLIST_TOOLS

OPEN = ("pending", "in_progress")
_STATUSES = (*OPEN, "completed", "cancelled")
_MOST_ITEMS = 256  # Hermes drops the rest.
_LONGEST = 3_900  # Below Hermes's own limit, so an item compares equal after Hermes cuts it.


class Item(NamedTuple):
    id: str
    content: str
    status: str

    def __str__(self) -> str:
        return f'"{" ".join(redacted(self.content).split())[:80]}"'


@dataclass
class TodoList:
    items: list[Item] = field(default_factory=list)
    has_failed: bool = False  # Whether the last step of this turn failed.
    completed_in: str = ""  # The id of the last model reply that completed an item.

    def having(self, *statuses: str) -> list[Item]:
        return [item for item in self.items if item.status in statuses]


class Change:
    """Compares two lists. Models renumber items, so they are matched by text before id."""

    def __init__(self, before: list[Item], after: list[Item]) -> None:
        self.before, self.after = before, after
        self._was: dict[Item, Item] = {}
        left = list(before)
        for key in (attrgetter("id", "content"), attrgetter("content"), attrgetter("id")):
            for item in after:
                if item not in self._was and (same := [o for o in left if key(o) == key(item)]):
                    self._was[item] = same[0]
                    left.remove(same[0])

    def newly(self, status: str) -> list[Item]:
        unchanged = {item for item, was in self._was.items() if was.status == status}
        return [item for item in self.after if item.status == status and item not in unchanged]

    def added(self) -> list[Item]:
        known = {item.content for item in self.before}
        return [item for item in self.after if item.status in OPEN and item.content not in known]

    def overwritten(self) -> list[Item]:
        """Returns the items in progress whose text was replaced, rather than extended."""
        going_on = [
            (w, now) for now, w in self._was.items() if w.status == now.status == "in_progress"
        ]
        return [was for was, now in going_on if was.content not in now.content]

    def left(self) -> list[tuple[Item, Item | None]]:
        """Returns each item that stopped being in progress, with its new form or None."""
        now = {was: item for item, was in self._was.items()}
        fates = [(item, now.get(item)) for item in self.before if item.status == "in_progress"]
        return [(was, item) for was, item in fates if not item or item.status != "in_progress"]


def written_by(call: ToolCall) -> list[dict[str, Any]] | None:
    """Returns the items that a call writes, the last for each id. None if it writes no list."""
    todos = call.args.get("todos")
    try:
        todos = json.loads(todos) if isinstance(todos, str) else todos
    except (RecursionError, ValueError):
        return None
    if not isinstance(todos, list):
        return None
    return list({_text(one, "id"): one for one in todos if isinstance(one, dict)}.values())


def after(items: list[Item], written: list[dict[str, Any]], *, merge: bool) -> list[Item]:
    found = {item.id: item for item in items} if merge else {}
    for one in written:
        if (id_ := _text(one, "id")) or not merge:
            was = found.get(id_) or Item(id_ or "?", "(no description)", "pending")
            status = status_of(one) if status_of(one) in _STATUSES else was.status
            found[was.id] = Item(was.id, _text(one, "content")[:_LONGEST] or was.content, status)
    return list(found.values())[:_MOST_ITEMS]


def status_of(written: Mapping[str, Any]) -> str:
    return _text(written, "status").lower()


def items_in(outcome: Outcome) -> list[Item] | None:
    todos = outcome.fields.get("todos")
    if not isinstance(todos, list):
        return None
    return after([], [one for one in todos if isinstance(one, dict)], merge=False)


def last_in(history: Sequence[Mapping[str, Any]]) -> list[Item] | None:
    """Restores the list as Hermes does, from the last checklist result in the history."""
    asked = set(_checklist_calls(history))
    for message in reversed(history):
        content = message.get("content")
        answers = message.get("tool_call_id") in asked and isinstance(content, str)
        if answers and (items := items_in(Outcome(str(content)))) is not None:
            return items
    return None


def _checklist_calls(history: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    for message in history:
        for call in message.get("tool_calls") or ():
            if isinstance(call, dict) and call.get("function", {}).get("name") in CHECKLIST_TOOLS:
                yield call.get("id") or ""


def _text(written: Mapping[str, Any], name: str) -> str:
    value = written.get(name)
    return "" if value is None else str(value).strip()
