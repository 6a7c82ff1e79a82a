"""The base class of the rule groups."""

from collections.abc import Iterable

from ..events import Breach, Outcome, ToolCall, Turn


class RuleGroup:
    """A set of related rules. A subclass overrides only the hooks that it needs."""

    def begin(self, turn: Turn) -> None:
        """Called once, at the start of a turn."""

    def refuse(self, turn: Turn) -> Breach | None:
        """Called before each model call. A breach skips it, and ends the turn with its message."""
        return None

    def divert(self, turn: Turn) -> Breach | None:
        """Called before `turn.routes[-1]` is used. A breach makes Hermes use its next fallback."""
        return None

    def prompt_sections(self, turn: Turn, supplied: str) -> Iterable[str]:
        """Returns sections to add to each request's system prompt, which is `supplied` so far.

        They never enter the history. Keep them stable, so the provider's prompt cache stays valid.
        """
        return ()

    def block(self, call: ToolCall) -> Breach | None:
        """Called before a tool runs. A breach or an exception blocks the call."""
        return None

    def convert(self, call: ToolCall) -> Breach | None:
        """May correct `call.args`. The call goes ahead, and the model is told of the breach."""
        return None

    def clean(self, call: ToolCall, result: str) -> str:
        """Returns the result that the model may see. An exception withholds the whole result."""
        return result

    def observe(self, call: ToolCall, outcome: Outcome) -> Breach | str | None:
        """Called after a tool ran. May return a note for the result, or a breach that it undid."""
        return None

    def before_stop(self, turn: Turn) -> Breach | None:
        """Called when the agent would stop after editing files. A breach makes it go on, once."""
        return None

    def amend(self, turn: Turn, answer: str) -> str | None:
        """Returns a line to add to the final answer. A streamed answer may not show it."""
        return None

    def end(self, turn: Turn, answer: str) -> None:
        """Called once, after a turn that was answered."""
