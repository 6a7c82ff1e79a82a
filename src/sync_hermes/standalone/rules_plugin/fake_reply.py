"""Ends a turn without calling the model, by giving Hermes a fake provider reply."""

from contextlib import closing, suppress
from types import SimpleNamespace

from ..shared import hermes
from .events import Kind, Turn


def refusal(turn: Turn, text: str) -> object:
    """Builds one object that has the fields of every provider's reply.

    Any plain answer makes a cron job succeed, and Hermes ignores our exceptions. So for cron the
    reply imitates a provider's refusal, which fails the job with our message.
    """
    fails = turn.kind is Kind.CRON
    if not fails:
        _forestall_title(turn)
    message = SimpleNamespace(role="assistant", content=text, tool_calls=None)
    reason = "content_filter" if fails else "stop"
    said = SimpleNamespace(type="output_text", text=text)
    item = SimpleNamespace(type="message", role="assistant", status="completed", content=[said])
    return SimpleNamespace(
        id="sync-rules",
        model=None,
        usage=None,
        choices=[SimpleNamespace(index=0, message=message, finish_reason=reason)],
        content=[SimpleNamespace(type="text", text=text)],
        stop_reason="refusal" if fails else "end_turn",
        output=[item],
        output_text=text,
        status="incomplete" if fails else "completed",
        incomplete_details=SimpleNamespace(reason=reason) if fails else None,
    )


def _forestall_title(turn: Turn) -> None:
    """Sets a title. Otherwise Hermes sends the conversation to a model for one, past all hooks."""
    session = turn.session.id
    # An exception here would lift the refusal.
    with suppress(Exception), closing(hermes.call("hermes_state", "SessionDB")) as store:
        if not store.get_session_title(session):
            store.set_session_title(session, f"Refused at first ({session})")  # Must be unique.
