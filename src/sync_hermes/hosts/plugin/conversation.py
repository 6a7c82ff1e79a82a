"""Which read a conversation's advice rests on. Kept in a file, since a host may restart."""

import hashlib
import json
import time
from contextlib import suppress
from pathlib import Path

from . import briefing
from .service import Service, ServiceError

_KEPT_SECONDS = 30 * 24 * 3600


class Conversation:
    """The file holds ids and a digest, never a word of the profile or of the chat."""

    def __init__(self, folder: Path, session_id: str) -> None:
        self._file = folder / f"{_digest(session_id)}.json"
        try:
            self._state = dict(json.loads(self._file.read_bytes()))
        except (OSError, TypeError, ValueError):
            self._state = {}
        self.is_news = False  # Whether the last briefing differed from the one before.

    @property
    def read_id(self) -> str | None:
        return self._state.get("read_id")

    def brief(self, service: Service) -> briefing.Briefing:
        """Reads the profile afresh, so that a new choice or a revoked key shows at once.

        While the profile is the same, so is the text, down to its `read_id`: a provider's prompt
        cache survives, and a thumb still finds its read.
        """
        try:
            read = service.read_profile()
        except ServiceError as error:
            self._save({"fault": str(error)})
            return briefing.without_profile(str(error))
        digest = _digest(service.key + read.block)
        if self.read_id and self._state.get("digest") == digest and not self._state.get("rated"):
            read = read._replace(read_id=self.read_id)
        self._save({"read_id": read.read_id, "digest": digest})
        return briefing.with_profile(read)

    def mark_rated(self) -> None:
        """A read takes one thumb, so the next turn gets a new one."""
        self._save({**self._state, "rated": True})

    def forget(self) -> None:
        self._save({})

    def _save(self, state: dict[str, object]) -> None:
        self.is_news = state != self._state
        if not self.is_news:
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
