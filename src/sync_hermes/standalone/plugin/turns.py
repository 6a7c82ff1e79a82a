"""The hooks that add the profile to each model request, and guard Sync's tools.

The briefing goes into requests and never into the history. So copies cannot pile up, compression
cannot lose it, and the next speaker in a shared session does not inherit it.
"""

import os
import re
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ..shared import briefing, signing
from ..shared.audience import Audience, audience_of
from ..shared.conversation import Conversation
from ..shared.installation import CONVERSATIONS, Installation
from ..shared.request_text import add_to_question, add_to_system, rewrite_texts, text_in
from ..shared.service import Service, ServiceError
from ..shared.skills.learned import without_learned
from ..shared.thumbs import thumb_in
from .orchestrator_tool import TOOL
from .origin import origin_of

_OUR_TOOL = re.compile(r"mcp__sync__(.*)|mcp_sync_(sync_.*)")  # Captures the service's tool name.
_TEAM_TOOL = re.compile("task|workflow")  # Team tools. The other tools are personal.
_TAKES_AN_ORIGIN = ("sync_create_task", "sync_start_workflow")
_A2A_NAME = "sync"
_TURNS_KEPT = 1_000
_NOT_THE_OWNER = "it is given only to its owner, in private"


class _Turn(NamedTuple):
    told: briefing.Briefing
    audience: Audience
    conversation: Conversation | None = None  # Only the owner's private turn has one.

    def may_call(self, tool: str) -> bool:
        is_teams = bool(_TEAM_TOOL.search(tool))
        return self.conversation is not None or (self.audience.is_owner and is_teams)


class Turns:
    def __init__(self, plugin_folder: Path) -> None:
        self._folder = plugin_folder
        self._home = plugin_folder.parent.parent
        self._turns: dict[str, _Turn] = {}
        self._changing = threading.Lock()

    def begin(
        self,
        *,
        session_id: str = "",
        turn_id: str = "",
        platform: str = "",
        sender_id: str = "",
        user_message: object = "",
        conversation_history: Sequence[Mapping[str, Any]] = (),
        **_: object,
    ) -> dict[str, str] | None:
        if os.environ.get("HERMES_IGNORE_RULES") == "1":  # A bounded run, for someone else.
            return None
        installation = Installation.read(self._folder)
        audience = audience_of(platform or "", str(sender_id or ""), installation.owners)
        if not (audience.is_owner and audience.is_private):
            told = briefing.without_profile(_NOT_THE_OWNER)
            self._keep(turn_id or session_id, _Turn(told, audience))
            return None
        service = installation.service(self._home)
        conversation = Conversation(self._folder / CONVERSATIONS, session_id or "")
        recorded = _record(service, conversation, thumb_in(user_message, conversation_history))
        message = text_in(user_message) if installation.send_messages else None
        told = conversation.brief(service, message)
        self._keep(turn_id or session_id, _Turn(told, audience, conversation))
        if not recorded:
            return None
        conversation.mark_rated()
        return {"context": briefing.THUMB_RECORDED}

    def add_briefing(
        self,
        *,
        request: dict[str, Any],
        session_id: str = "",
        turn_id: str = "",
        api_mode: str = "",
        **_: object,
    ) -> dict[str, Any] | None:
        turn = self._turns.get(turn_id or session_id)
        if turn is None:
            return None
        if turn.conversation is None:
            rewrite_texts(request, without_learned)
        # Change the request in place too: Hermes 0.19 gives every plugin the same request, and
        # keeps only the last plugin's result.
        add_to_system(request, api_mode, turn.told.standing)
        if turn.told.precedents:
            add_to_question(request, api_mode, turn.told.precedents)
        return {"request": request}

    def complete_call(
        self,
        *,
        tool_name: str,
        args: dict[str, Any],
        session_id: str = "",
        turn_id: str = "",
        **_: object,
    ) -> dict[str, Any] | None:
        """Signs a call that this turn may make, and gives a new task its origin."""
        tool, turn = _our_tool(tool_name), self._turns.get(turn_id or session_id)
        if not (tool and turn and turn.may_call(tool)):
            return None
        service = Installation.read(self._folder).service(self._home)
        args[signing.ARGUMENT] = signing.signature(service.key, tool)
        # A model may give an external issue's URL as the origin. Any other origin is replaced.
        given = args.get("origin")
        if tool in _TAKES_AN_ORIGIN and not (isinstance(given, dict) and "url" in given):
            args.pop("origin", None)
            with suppress(ServiceError):  # The tool call will hit the same error, and report it.
                args["origin"] = origin_of(service, self._home, turn.audience, session_id)
        return {"args": args}

    def guard_tools(
        self,
        *,
        tool_name: str = "",
        args: object = None,
        session_id: str = "",
        turn_id: str = "",
        **_: object,
    ) -> dict[str, str] | None:
        """Blocks Sync tools that this speaker may not use, since they run with the owner's key.

        A call from an unknown turn is blocked too.
        """
        tool = _our_tool(tool_name)
        if not (tool or self._asks_the_orchestrator(tool_name, args)):
            return None
        turn = self._turns.get(turn_id or session_id)
        if not (turn and turn.may_call(tool)):
            return {"action": "block", "message": f"Not this Sync tool, here: {_NOT_THE_OWNER}."}
        if turn.conversation and tool == "sync_submit_feedback":
            turn.conversation.mark_rated()
        return None

    def _asks_the_orchestrator(self, tool_name: str, args: object) -> bool:
        """True for our tool, and for Hermes's A2A tools. `a2a_orchestrate` asks every agent."""
        if not tool_name.startswith("a2a_"):
            return tool_name == TOOL
        values = args.values() if isinstance(args, dict) else ()
        may = tool_name == "a2a_orchestrate" or _A2A_NAME in (str(one).strip() for one in values)
        return may and bool(Installation.read(self._folder).orchestrator)

    def _keep(self, turn_id: str, turn: _Turn) -> None:
        with self._changing:
            self._turns[turn_id] = turn
            if len(self._turns) > _TURNS_KEPT:
                del self._turns[next(iter(self._turns))]


def _our_tool(name_in_hermes: str) -> str:
    """Returns the service's name for the tool, or "" if it is not from our MCP server."""
    found = _OUR_TOOL.fullmatch(name_in_hermes)
    return (found[1] or found[2] or "") if found else ""


def _record(service: Service, conversation: Conversation, thumb: bool | None) -> bool:
    """Sends the thumb directly, since a model that is told to call a tool often does not."""
    if thumb is None or conversation.read_id is None:
        return False
    try:
        service.send_thumb(conversation.read_id, thumb)
    except ServiceError:
        return False
    return True
