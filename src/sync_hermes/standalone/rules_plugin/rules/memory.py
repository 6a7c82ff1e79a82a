"""Adds memory, feedback, past conversations, the plan and the checklist to the system prompt."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ...shared import hermes
from ...shared.secrets import redacted
from .. import memory_logs
from ..events import Kind, Outcome, ToolCall, Turn
from ..memory_files import entries_in
from .base import RuleGroup
from .checklist import open_items

_LONGEST_PLAN = 8_000
_MOST_ITEMS = 30


@dataclass
class _Recalled:
    """Read once at the start of a turn, so all its requests have the same system prompt."""

    entries: dict[str, list[str]] = field(default_factory=dict)  # By file.
    sections: list[str] = field(default_factory=list)
    conversations: str | None = None  # As of the start of this conversation.
    has_thumb: bool = False


class Memory(RuleGroup):
    def begin(self, turn: Turn) -> None:
        recalled = turn.session.state(_Recalled)
        files = (turn.places.memory, turn.places.user) if _has_memory(turn) else ()
        recalled.entries = {path.name: entries_in(path) for path in files}
        recalled.sections = []
        if turn.is_private:
            recalled.has_thumb = memory_logs.note_thumb(turn)
            if recalled.conversations is None:
                recalled.conversations = memory_logs.past_conversations(turn)
            recalled.sections = [
                recalled.conversations,
                memory_logs.latest_feedback(turn),
                _plan(turn),
            ]
        recalled.sections.append(_checklist(turn))

    def prompt_sections(self, turn: Turn, supplied: str) -> Iterator[str]:
        """Adds the entries that Hermes missed, since it reads memory only once per conversation."""
        recalled = turn.session.state(_Recalled)
        for name, entries in recalled.entries.items():
            lacking = [one for one in entries if one not in supplied]
            # In a group, add entries only if Hermes has already included some from this file.
            may = turn.is_private or turn.kind.is_subagent or len(lacking) < len(entries)
            safe = [one for one in lacking if not hermes.looks_injected(one, "strict")]
            if safe and may:
                yield "\n".join([f"# From {name}\n", *(f"- {entry}" for entry in safe)])
        yield from recalled.sections

    def observe(self, call: ToolCall, outcome: Outcome) -> None:
        """Logs feedback given in words, when the agent sends it to Sync."""
        is_feedback = call.name.endswith("sync_submit_feedback") and not outcome.failed
        if (
            is_feedback
            and call.turn.is_private
            and not call.turn.session.state(_Recalled).has_thumb
        ):
            memory_logs.note_feedback(
                call.turn, call.args.get("useful") is True, call.text("comment")
            )

    def end(self, turn: Turn, answer: str) -> None:
        if turn.is_private:
            memory_logs.note_conversation(turn, answer)


def _has_memory(turn: Turn) -> bool:
    """Whether this turn gets memory. As in Hermes, a cron job gets only its prompt."""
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
    """Returns the configured plan, or else the newest that Hermes's `plan` skill wrote here."""
    folder = turn.folder
    written = [
        path
        for path in folder.glob(".hermes/plans/*.md")
        if path.is_file() and path.resolve().is_relative_to(folder)
    ]
    return named if named.is_file() else max(written, key=lambda p: p.stat().st_mtime, default=None)


def _checklist(turn: Turn) -> str:
    items = [
        f"- ({status}) {memory_logs.quoted(text)}"
        for status, text in open_items(turn)[:_MOST_ITEMS]
    ]
    return "\n".join(["# Open on your checklist as this turn began\n", *items]) if items else ""
