"""Claude Code's prompt hook: `python -m` this module, with the session's folder and the URL.

What a hook adds stays in the transcript. So the profile and each precedent are added only when they
are new to the conversation, and again after a compaction has dropped them.
"""

import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from sync_hermes.core.errors import SyncError
from sync_hermes.hosts.claude_code.project import Project, consent_in
from sync_hermes.standalone.shared.conversation import Conversation
from sync_hermes.standalone.shared.installation import may_send_messages
from sync_hermes.standalone.shared.request_text import text_in
from sync_hermes.standalone.shared.service import Service


def context_for(
    event: dict[str, Any], project: Project, url: str, send_messages: bool
) -> str | None:
    conversation = Conversation(project.conversations, str(event.get("session_id")))
    if event.get("hook_event_name") == "PostToolUse":
        conversation.mark_rated()
        return None
    if event.get("hook_event_name") == "SessionStart":
        conversation.forget()
    key = ""
    with suppress(SyncError, OSError):
        key = project.key()
    message = text_in(event.get("prompt")) if send_messages else None
    standing, precedents = conversation.brief(Service(url, key), message, stays=True)
    return "\n\n".join(filter(None, [standing if conversation.is_news else "", precedents]))


def main() -> None:
    folder, url, *flags = sys.argv[1:]
    event = json.loads(sys.stdin.buffer.read())
    send_messages = may_send_messages(url, consent_in(flags).send_messages)
    if text := context_for(event, Project.around(Path(folder), url), url, send_messages):
        added = {"hookEventName": event["hook_event_name"], "additionalContext": text}
        print(json.dumps({"hookSpecificOutput": added}))


if __name__ == "__main__":
    main()
