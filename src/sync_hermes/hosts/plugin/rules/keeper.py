"""What one family of rules may do. A keeper overrides only the moments that concern it."""

from collections.abc import Iterable

from .happenings import Breach, Outcome, ToolCall, Turn


class Keeper:
    def begin(self, turn: Turn) -> None:
        """Once, at the start of a turn."""

    def refuse(self, turn: Turn) -> Breach | None:
        """Before each call of the model. A breach ends the turn with its message, and no call."""
        return None

    def divert(self, turn: Turn) -> Breach | None:
        """Before a call of `turn.routes[-1]`. A breach sends Hermes on to its next fallback."""
        return None

    def tell(self, turn: Turn, supplied: str) -> Iterable[str]:
        """Sections for the system prompt of each request, which holds `supplied` already.

        They never enter the history. While they stay the same, so does a provider's prompt cache.
        """
        return ()

    def block(self, call: ToolCall) -> Breach | None:
        """Before a tool runs. An exception blocks the call too."""
        return None

    def convert(self, call: ToolCall) -> Breach | None:
        """May mend `call.args`. The call goes ahead, and the model is told of the breach."""
        return None

    def clean(self, call: ToolCall, result: str) -> str:
        """The result as the model may see it. After an exception, it sees none."""
        return result

    def observe(self, call: ToolCall, outcome: Outcome) -> Breach | str | None:
        """After a tool ran. May give a note for its result, or a breach that has been undone."""
        return None

    def hold(self, turn: Turn) -> Breach | None:
        """When the agent has edited files and would stop. A breach sends it back to work, once."""
        return None

    def amend(self, turn: Turn, answer: str) -> str | None:
        """A line to add to the final answer. Where that was streamed, the reader may not see it."""
        return None

    def end(self, turn: Turn, answer: str) -> None:
        """Once, after a turn that was answered."""
