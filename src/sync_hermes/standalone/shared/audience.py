"""Whether the person in this turn is the key's owner, and alone with the agent."""

from collections.abc import Collection
from importlib import import_module
from typing import NamedTuple

# Whoever can start these can read the home's `.env` anyway.
AT_THE_KEYBOARD = frozenset({"", "cli", "tui", "desktop", "acp"})


class Audience(NamedTuple):
    platform: str
    is_owner: bool
    is_private: bool  # False in a group or channel, where others could read a quoted profile.


def audience_of(platform: str, sender_id: str, owners: Collection[str]) -> Audience:
    """Each of `owners` is `platform:sender`, or a platform only the owner uses, like `cron`."""
    platform = platform or session_value("PLATFORM")
    if platform in AT_THE_KEYBOARD:
        return Audience(platform, bool(platform) or not sender_id, True)
    chat_type = _chat_type(platform)
    if platform in owners and not (sender_id or chat_type):  # A job or an API call has no chat.
        return Audience(platform, True, True)
    is_owner = platform in owners or (bool(sender_id) and f"{platform}:{sender_id}" in owners)
    return Audience(platform, is_owner, chat_type == "dm")


def session_value(name: str) -> str:
    """Returns a gateway session value for the message being answered, or ""."""
    try:
        session = import_module("gateway.session_context").get_session_env
    except (ImportError, AttributeError):
        return ""
    return str(session(f"HERMES_SESSION_{name}") or "")


def _chat_type(platform: str) -> str:
    """Returns the type of chat, such as "dm", or "" if it is unknown."""
    # Hermes 0.19 has it only inside the key: agent:PROFILE:PLATFORM:TYPE:...
    parts = session_value("KEY").split(":")
    named = session_value("CHAT_TYPE") or ("".join(parts[3:4]) if parts[2:3] == [platform] else "")
    # Hermes calls Slack's group messages "dm" too. Only a one-to-one chat's id starts with D.
    if platform == "slack" and named == "dm" and not session_value("CHAT_ID").startswith("D"):
        return "group"
    return named
