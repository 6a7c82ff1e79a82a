"""Tracks which profile read a conversation uses. Stored in a file, since a host may restart."""

import hashlib
import json
import time
from contextlib import suppress
from pathlib import Path

from . import briefing
from .service import Service, ServiceError

_KEPT_SECONDS = 30 * 24 * 3600
_MOST_SHOWN = 5_000


class Conversation:
    """The file holds only ids and digests, and no text from the profile or the chat."""

    def __init__(self, folder: Path, session_id: str) -> None:
        self._file = folder / f"{_digest(session_id)}.json"
        try:
            self._state = dict(json.loads(self._file.read_bytes()))
        except (OSError, TypeError, ValueError):
            self._state = {}
        self.is_news = False  # Whether the last `brief` changed the standing text.

    @property
    def read_id(self) -> str | None:
        return self._state.get("read_id")

    def brief(
        self, service: Service, message: str | None, *, stays: bool = False
    ) -> briefing.Briefing:
        """Reads the profile afresh, so that a new choice or a revoked key takes effect at once.

        While the profile is unchanged, the standing text and its `read_id` are too. That keeps the
        provider's prompt cache valid, and lets a thumb find its read.

        `message` is None if it may not be sent. Set `stays` if briefings stay in the transcript, so
        each precedent is given only once.
        """
        shown = list(self._state.get("shown", ()))
        try:
            read = service.read_profile()
        except ServiceError as error:
            self._replace({"fault": str(error)}, shown)
            return briefing.without_profile(str(error))
        digest = _digest(service.key + read.block)
        if self.read_id and self._state.get("digest") == digest and not self._state.get("rated"):
            read = read._replace(read_id=self.read_id)
        found, ids = ("", []) if message == "" else service.find_precedents(message, shown)
        self._replace({"read_id": read.read_id, "digest": digest}, [*shown, *ids] if stays else [])
        if message is not None:
            return briefing.with_precedents(read, found)
        self.is_news |= stays and bool(found)
        return briefing.with_top_precedents(read, found)

    def mark_rated(self) -> None:
        """Makes the next turn use a new read, since a read takes only one thumb."""
        self._save({**self._state, "rated": True})

    def forget(self) -> None:
        self._save({})

    def _replace(self, state: dict[str, object], shown: list[str]) -> None:
        self.is_news = state != {name: it for name, it in self._state.items() if name != "shown"}
        self._save({**state, "shown": shown[-_MOST_SHOWN:]})

    def _save(self, state: dict[str, object]) -> None:
        if state == self._state:
            return
        self._state = state
        with suppress(OSError):  # Without the file, each turn just gets a new read_id.
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._file.write_text(json.dumps(state))
            for old in self._file.parent.glob("*.json"):
                if old.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    old.unlink()


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]
