"""The check behind /readyz: whether this process can serve a request now."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable

from sync_hermes.core.errors import SyncError, notes_of

READY_PATH = "/readyz"

# On failure it raises a `SyncError` whose message is safe to show to anyone.
Check = Callable[[], Awaitable[None]]

_CACHE_SECONDS = 1
_TIMEOUT_SECONDS = 5
_log = logging.getLogger("sync_hermes")


class Readiness:
    """Caches the check's result for a second, since /readyz needs no key and anyone can call it."""

    def __init__(self, check: Check) -> None:
        self.is_stopping = False
        self._check = check
        self._latest: asyncio.Task[str | None] | None = None
        self._stale_at = 0.0

    async def fault(self) -> str | None:
        if self.is_stopping:
            return "It is shutting down."
        if self._latest is None or (self._latest.done() and time.monotonic() > self._stale_at):
            self._latest = asyncio.create_task(self._run_check())
        done, _ = await asyncio.wait([self._latest], timeout=_TIMEOUT_SECONDS)
        return done.pop().result() if done else f"Its check has taken over {_TIMEOUT_SECONDS} s."

    async def _run_check(self) -> str | None:
        try:
            await self._check()
        except SyncError as error:
            _log.error("Not ready: %s", " ".join(notes_of(error)) or error)
            return str(error)
        finally:
            self._stale_at = time.monotonic() + _CACHE_SECONDS
        return None
