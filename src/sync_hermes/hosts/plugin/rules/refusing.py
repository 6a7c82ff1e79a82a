"""Ends a turn without a model: Hermes takes our words for the provider's reply."""

from contextlib import closing, suppress
from types import SimpleNamespace

from . import hermes
from .happenings import Kind, Turn


def refusal(turn: Turn, text: str) -> object:
    """One object with the shape of each provider's reply, since each reads only its own part.

    Any plain answer makes a cron job a success, and Hermes ignores an exception of ours. So for
    cron this is a reply that the provider declined, which fails the job with our words.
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
    """Hermes sends a conversation that has no title to a model for one, and no hook sees that."""
    session = turn.session.id
    # An exception here would lift the refusal.
    with suppress(Exception), closing(hermes.call("hermes_state", "SessionDB")) as store:
        if not store.get_session_title(session):
            store.set_session_title(session, f"Refused at first ({session})")  # Each is unique.
