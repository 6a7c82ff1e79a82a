"""Ends a turn without a model: Hermes takes our words for the provider's reply."""

from types import SimpleNamespace

from .happenings import Turn


def refusal(turn: Turn, text: str) -> object:
    """One object with the shape of each provider's reply, since each reads only its own part."""
    message = SimpleNamespace(role="assistant", content=text, tool_calls=None)
    said = SimpleNamespace(type="output_text", text=text)
    item = SimpleNamespace(type="message", role="assistant", status="completed", content=[said])
    return SimpleNamespace(
        id="sync-rules",
        model=None,
        usage=None,
        choices=[SimpleNamespace(index=0, message=message, finish_reason="stop")],
        content=[SimpleNamespace(type="text", text=text)],
        stop_reason="end_turn",
        output=[item],
        output_text=text,
        status="completed",
    )
