"""Claude Code's prompt hook: `python -m` this module, with the project's folder and the URL.

What a hook adds stays in the transcript. So the briefing is added only when it is new to the
conversation, and again after a compaction has dropped it.
"""

import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from sync_hermes.core.errors import SyncError
from sync_hermes.hosts.claude_code.project import Project
from sync_hermes.hosts.plugin.conversation import Conversation
from sync_hermes.hosts.plugin.service import Service


def context_for(event: dict[str, Any], project: Project, url: str) -> str | None:
    conversation = Conversation(project.conversations, str(event.get("session_id")))
    if event.get("hook_event_name") == "PostToolUse":
        conversation.mark_rated()
        return None
    if event.get("hook_event_name") == "SessionStart":
        conversation.forget()
    key = ""
    with suppress(SyncError, OSError):
        key = project.key()
    text = conversation.brief(Service(url, key)).text
    return text if conversation.is_news else None


def main() -> None:
    folder, url = sys.argv[1:]
    event = json.loads(sys.stdin.buffer.read())
    if text := context_for(event, Project(Path(folder)), url):
        added = {"hookEventName": event["hook_event_name"], "additionalContext": text}
        print(json.dumps({"hookSpecificOutput": added}))


if __name__ == "__main__":
    main()
