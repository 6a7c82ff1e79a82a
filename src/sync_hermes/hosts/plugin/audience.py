"""Whether the person in this turn is the key's owner, and alone with the agent."""

from collections.abc import Collection
from importlib import import_module
from typing import NamedTuple

# Whoever can start these can read the home's `.env` anyway.
_AT_THE_KEYBOARD = frozenset({"", "cli", "tui", "desktop", "acp"})


class Audience(NamedTuple):
    platform: str
    is_owner: bool
    is_private: bool  # In a group or a channel, others would read an answer that quotes a profile.


def audience_of(platform: str, sender_id: str, owners: Collection[str]) -> Audience:
    """An owner is `platform:sender`, or a bare platform, such as `cron`, that only they use."""
    if platform in _AT_THE_KEYBOARD:
        return Audience(platform, bool(platform) or not sender_id, True)
    if platform in owners:
        return Audience(platform, True, True)
    # Hermes 0.19 has the chat's type only inside the key: agent:PROFILE:PLATFORM:TYPE:...
    chat_type = session_value("CHAT_TYPE") or "".join(session_value("KEY").split(":")[3:4])
    is_owner = bool(sender_id) and f"{platform}:{sender_id}" in owners
    return Audience(platform, is_owner, chat_type in ("", "dm"))


def session_value(name: str) -> str:
    """What the gateway knows of the message that is being answered."""
    try:
        session = import_module("gateway.session_context").get_session_env
    except (ImportError, AttributeError):
        return ""
    return str(session(f"HERMES_SESSION_{name}") or "")
