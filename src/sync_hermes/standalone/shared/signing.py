"""The plugin's signature on a tool call. The service imports this file to check it.

Hermes keeps its MCP connection, with the owner's key, even when the plugin did not load. But only
the plugin knows who is speaking. So that connection has a header that asks the service to refuse
each call that the plugin has not signed. Other hosts send no such header.
"""

import hmac

HEADER = "Sync-Plugin"
REQUIRED = "required"
ARGUMENT = "plugin_signature"


def signature(key: str, tool: str) -> str:
    """Signs the tool's name, so a signature for a task tool cannot be used to read the profile."""
    return hmac.new(key.encode(), tool.encode(errors="replace"), "sha256").hexdigest()


def is_signed(key: str, tool: str, given: object) -> bool:
    return hmac.compare_digest(signature(key, tool).encode(), str(given).encode(errors="replace"))
