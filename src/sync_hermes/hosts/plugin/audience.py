"""Whether the person in this turn is the key's owner, and alone with the agent."""

from collections.abc import Collection
from importlib import import_module

# Whoever can start these can read the home's `.env` anyway.
_AT_THE_KEYBOARD = frozenset({"", "cli", "tui", "desktop", "acp"})


def is_owner(platform: str, sender_id: str, owners: Collection[str]) -> bool:
    """An owner is `platform:sender`, or a bare platform, such as `cron`, that only they use."""
    if platform in _AT_THE_KEYBOARD:
        return bool(platform) or not sender_id
    if platform in owners:
        return True
    return bool(sender_id) and f"{platform}:{sender_id}" in owners and _chat_type() in ("", "dm")


def _chat_type() -> str:
    """In a group or a channel, others would read an answer that quotes the profile."""
    try:
        session = import_module("gateway.session_context").get_session_env
    except (ImportError, AttributeError):
        return ""
    # Hermes 0.19 has it only inside the key: agent:PROFILE:PLATFORM:TYPE:...
    in_key = session("HERMES_SESSION_KEY").split(":")[3:4]
    return str(session("HERMES_SESSION_CHAT_TYPE") or "".join(in_key))
