"""The hooks. A turn's briefing goes into each of its requests, and never into the history.

So copies cannot pile up, compression cannot lose it, and the next speaker in a shared session
does not inherit it.
"""

import os
import re
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from . import briefing
from .asking import TOOL
from .audience import Audience, audience_of
from .conversation import Conversation
from .installation import CONVERSATIONS, Installation
from .origin import origin_of
from .placement import add_to_question, add_to_system
from .service import Service, ServiceError
from .thumbs import thumb_in

_OUR_TOOLS = ("mcp__sync__", "mcp_sync_sync_")
_TEAMS_BUSINESS = re.compile("task|workflow")  # The other tools are about the person.
_TAKES_AN_ORIGIN = ("sync_create_task", "sync_start_workflow")
_A2A_NAME = "sync"
_TURNS_KEPT = 1_000
_NOT_THE_OWNER = "it is given only to its owner, in private"


class _Turn(NamedTuple):
    told: briefing.Briefing
    audience: Audience
    conversation: Conversation | None = None  # Only the owner's private turn has one.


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
        self._keep(
            turn_id or session_id, _Turn(conversation.brief(service), audience, conversation)
        )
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
        # In place as well as returned: Hermes 0.19 gives every plugin the same request, and
        # keeps only the last one's result.
        add_to_system(request, api_mode, turn.told.text)
        if turn.told.reminder:
            add_to_question(request, turn.told.reminder)
        return {"request": request}

    def add_origin(
        self,
        *,
        tool_name: str,
        args: dict[str, Any],
        session_id: str = "",
        turn_id: str = "",
        **_: object,
    ) -> dict[str, Any] | None:
        """A model may name an outside issue as the origin. Any other that it gives is dropped."""
        if not (tool_name.startswith(_OUR_TOOLS) and tool_name.endswith(_TAKES_AN_ORIGIN)):
            return None
        turn, given = self._turns.get(turn_id or session_id), args.get("origin")
        if not (turn and turn.audience.is_owner) or (isinstance(given, dict) and "url" in given):
            return None
        args.pop("origin", None)
        with suppress(ServiceError):  # The call itself will then meet the same fault, and say so.
            service = Installation.read(self._folder).service(self._home)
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
        """These tools hold the owner's key, whoever is talking. An unknown turn is refused."""
        is_over_mcp = tool_name.startswith(_OUR_TOOLS)
        if not (is_over_mcp or self._asks_the_orchestrator(tool_name, args)):
            return None
        turn = self._turns.get(turn_id or session_id)
        if turn and turn.audience.is_owner and is_over_mcp and _TEAMS_BUSINESS.search(tool_name):
            return None
        if turn is None or turn.conversation is None:
            return {"action": "block", "message": f"Not this Sync tool, here: {_NOT_THE_OWNER}."}
        if tool_name.endswith("submit_feedback"):
            turn.conversation.mark_rated()
        return None

    def _asks_the_orchestrator(self, tool_name: str, args: object) -> bool:
        """By our tool, or by Hermes's own, one of which asks every agent that it knows."""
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


def _record(service: Service, conversation: Conversation, thumb: bool | None) -> bool:
    """Sent from here, since a model that is only told to call a tool often does not."""
    if thumb is None or conversation.read_id is None:
        return False
    try:
        service.send_thumb(conversation.read_id, thumb)
    except ServiceError:
        return False
    return True
