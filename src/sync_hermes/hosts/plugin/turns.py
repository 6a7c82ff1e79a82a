"""The hooks. A turn's briefing goes into each of its requests, and never into the history.

So copies cannot pile up, compression cannot lose it, and the next speaker in a shared session
does not inherit it.
"""

import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from . import briefing
from .audience import is_owner
from .conversation import Conversation
from .installation import CONVERSATIONS, Installation
from .placement import add_to_question, add_to_system
from .service import Service, ServiceError
from .thumbs import thumb_in

_OUR_TOOLS = ("mcp__sync__", "mcp_sync_sync_")
_TURNS_KEPT = 1_000
_NOT_THE_OWNER = "it is given only to its owner, in private"


class _Turn(NamedTuple):
    told: briefing.Briefing
    conversation: Conversation | None  # Only the owner's turn has one.


class Turns:
    def __init__(self, plugin_folder: Path) -> None:
        self._folder = plugin_folder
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
        installation = Installation.read(self._folder)
        if not is_owner(platform or "", str(sender_id or ""), installation.owners):
            self._keep(turn_id or session_id, _Turn(briefing.without_profile(_NOT_THE_OWNER), None))
            return None
        service = installation.service(home=self._folder.parent.parent)
        conversation = Conversation(self._folder / CONVERSATIONS, session_id or "")
        recorded = _record(service, conversation, thumb_in(user_message, conversation_history))
        self._keep(turn_id or session_id, _Turn(conversation.brief(service), conversation))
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

    def guard_tools(
        self, *, tool_name: str = "", session_id: str = "", turn_id: str = "", **_: object
    ) -> dict[str, str] | None:
        """The MCP server holds the owner's key, whoever is talking. An unknown turn is refused."""
        if not tool_name.startswith(_OUR_TOOLS):
            return None
        turn = self._turns.get(turn_id or session_id)
        if turn is None or turn.conversation is None:
            return {"action": "block", "message": f"No Sync profile here: {_NOT_THE_OWNER}."}
        if tool_name.endswith("submit_feedback"):
            turn.conversation.mark_rated()
        return None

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
