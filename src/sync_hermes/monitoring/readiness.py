"""Whether a call sent here now would be served."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable

from sync_hermes.core.errors import SyncError, notes_of

READY_PATH = "/readyz"

Check = Callable[[], Awaitable[None]]  # It raises a `SyncError` that anyone may read.

_FRESH_SECONDS = 1
_PATIENCE_SECONDS = 5
_log = logging.getLogger("sync_hermes")


class Readiness:
    """Anyone may ask, so all who ask within a second share one check."""

    def __init__(self, check: Check) -> None:
        self.is_stopping = False
        self._check = check
        self._latest: asyncio.Task[str | None] | None = None
        self._stale_at = 0.0

    async def fault(self) -> str | None:
        if self.is_stopping:
            return "It is shutting down."
        if self._latest is None or (self._latest.done() and time.monotonic() > self._stale_at):
            self._latest = asyncio.create_task(self._look())
        done, _ = await asyncio.wait([self._latest], timeout=_PATIENCE_SECONDS)
        return done.pop().result() if done else f"Its check has taken over {_PATIENCE_SECONDS} s."

    async def _look(self) -> str | None:
        try:
            await self._check()
        except SyncError as error:
            _log.error("Not ready: %s", " ".join(notes_of(error)) or error)
            return str(error)
        finally:
            self._stale_at = time.monotonic() + _FRESH_SECONDS
        return None
