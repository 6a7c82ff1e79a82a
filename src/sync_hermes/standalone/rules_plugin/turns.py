"""Tracks sessions and turns, so that each hook can tell which agent it is about."""

import re
import threading
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from ..shared import hermes
from ..shared.audience import audience_of
from ..shared.installation import Installation
from .events import Kind, Session, Turn
from .places import Places

T = TypeVar("T")

_KEPT = 1_000
_PROFILE_PLUGIN = "sync-hermes"
_INVOKED = re.compile(r'\s*\[\w+: The user has invoked the "([^"\n]+)" skill,')


class Turns:
    def __init__(self, places: Places) -> None:
        self._places = places
        self._sessions: dict[str, Session] = {}
        self._turns: dict[str, Turn] = {}
        self._changing = threading.Lock()

    def note_subagent(self, session_id: str, role: str) -> None:
        self._session(session_id).role = Kind.ORCHESTRATING if role == "orchestrator" else Kind.LEAF

    def begin(
        self,
        rules: Mapping[str, Any],
        *,
        session_id: str = "",
        task_id: str = "",
        turn_id: str = "",
        platform: str = "",
        sender_id: object = "",
        user_message: object = "",
        conversation_history: Sequence[Mapping[str, Any]] = (),
        **_: object,
    ) -> Turn:
        session, message = self._session(session_id or ""), text_in(user_message)
        skill = _INVOKED.match(message)
        kinds = {"subagent": session.role or Kind.LEAF, "cron": Kind.CRON}
        kind = kinds.get(platform) or (Kind.SKILL if skill else Kind.PRIMARY)
        owners = Installation.read(self._places.plugin.with_name(_PROFILE_PLUGIN)).owners
        audience = audience_of(platform or "", str(sender_id or ""), owners)
        turn = Turn(
            self._places,
            rules,
            session,
            kind,
            task_id or "default",
            message,
            conversation_history or (),
            skill[1] if skill and kind is Kind.SKILL else None,
            audience.is_owner and audience.is_private and platform not in kinds,
            _in_review(),
        )
        for key in filter(None, (turn_id, task_id, _key_of(session_id))):
            self._keep(self._turns, key, turn)
        return turn

    def find(
        self, *, turn_id: str = "", task_id: str = "", session_id: str = "", **_: object
    ) -> Turn | None:
        """Tries each id: `execute_code` gives only a task id, and an answer only a session id."""
        found = (self._turns.get(key) for key in (turn_id, task_id, _key_of(session_id)))
        return next(filter(None, found), None)

    def _session(self, id_: str) -> Session:
        key = _key_of(id_)
        return self._keep(self._sessions, key, self._sessions.get(key) or Session(id_))

    def _keep(self, kept: dict[str, T], key: str, value: T) -> T:
        with self._changing:
            kept.pop(key, None)
            kept[key] = value
            if len(kept) > _KEPT:
                del kept[next(iter(kept))]
        return value


def _in_review() -> bool:
    return bool(hermes.call("tools.skill_provenance", "is_background_review"))


def _key_of(session_id: str) -> str:
    """Gives a background review its own key: it shares the session's id, and may run beside it."""
    return f"{session_id} review" if _in_review() else session_id


def text_in(content: object) -> str:
    """Returns the text of a message in any provider's format, without its pictures."""
    if isinstance(content, list):
        return "\n".join(text_in(part) for part in content)
    if isinstance(content, dict):
        return text_in(content.get("text") or content.get("content"))
    return content if isinstance(content, str) else ""
