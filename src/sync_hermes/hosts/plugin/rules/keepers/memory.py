"""What each turn is told of the past, beyond what Hermes tells it, and the two logs behind that."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from .. import hermes, logs
from ..happenings import Kind, Outcome, ToolCall, Turn
from ..keeper import Keeper
from ..remembered import entries_in
from ..secrets import redacted
from .checklist import open_items

_LONGEST_PLAN = 8_000
_MOST_ITEMS = 30


@dataclass
class _Recalled:
    """Read at the start of a turn, so that all its requests begin alike."""

    entries: dict[str, list[str]] = field(default_factory=dict)  # By file.
    sections: list[str] = field(default_factory=list)
    conversations: str | None = None  # As they stood when this one began.
    has_thumb: bool = False


class Memory(Keeper):
    def begin(self, turn: Turn) -> None:
        recalled = turn.session.state(_Recalled)
        files = (turn.places.memory, turn.places.user) if _has_memory(turn) else ()
        recalled.entries = {path.name: entries_in(path) for path in files}
        recalled.sections = []
        if turn.is_private:
            recalled.has_thumb = logs.note_thumb(turn)
            if recalled.conversations is None:
                recalled.conversations = logs.past_conversations(turn)
            recalled.sections = [recalled.conversations, logs.latest_feedback(turn), _plan(turn)]
        recalled.sections.append(_checklist(turn))

    def tell(self, turn: Turn, supplied: str) -> Iterator[str]:
        """Hermes reads the two files once for a conversation, and so misses what is new in them."""
        recalled = turn.session.state(_Recalled)
        for name, entries in recalled.entries.items():
            lacking = [one for one in entries if one not in supplied]
            # With others listening, only where Hermes has seen fit to tell the rest.
            may = turn.is_private or turn.kind.is_subagent or len(lacking) < len(entries)
            safe = [one for one in lacking if not hermes.looks_injected(one, "strict")]
            if safe and may:
                yield "\n".join([f"# From {name}\n", *(f"- {entry}" for entry in safe)])
        yield from recalled.sections

    def observe(self, call: ToolCall, outcome: Outcome) -> None:
        """Feedback that the user put in words reaches us as the agent passes it on to Sync."""
        is_feedback = call.name.endswith("sync_submit_feedback") and not outcome.failed
        if (
            is_feedback
            and call.turn.is_private
            and not call.turn.session.state(_Recalled).has_thumb
        ):
            logs.note_feedback(call.turn, call.args.get("useful") is True, call.text("comment"))

    def end(self, turn: Turn, answer: str) -> None:
        if turn.is_private:
            logs.note_conversation(turn, answer)


def _has_memory(turn: Turn) -> bool:
    """A cron job has its prompt, as in Hermes."""
    is_isolated = turn.kind.is_subagent and turn.rules["coordination.context_isolation"]
    return turn.rules["memory.in_full"] and not (is_isolated or turn.kind is Kind.CRON)


def _plan(turn: Turn) -> str:
    named = turn.rules["memory.plan"]
    if not (named and (path := _plan_file(turn, turn.places.home / Path(named).expanduser()))):
        return ""
    text = redacted(hermes.text_of(path, _LONGEST_PLAN))
    if not text or hermes.looks_injected(text):
        return ""
    return f"# The active plan, from {path}\n\n{text}"


def _plan_file(turn: Turn, named: Path) -> Path | None:
    """Hermes's own `plan` skill writes into the working folder."""
    folder = turn.folder
    written = [
        path
        for path in folder.glob(".hermes/plans/*.md")
        if path.is_file() and path.resolve().is_relative_to(folder)
    ]
    return named if named.is_file() else max(written, key=lambda p: p.stat().st_mtime, default=None)


def _checklist(turn: Turn) -> str:
    items = [f"- ({status}) {logs.quoted(text)}" for status, text in open_items(turn)[:_MOST_ITEMS]]
    return "\n".join(["# Open on your checklist as this turn began\n", *items]) if items else ""
