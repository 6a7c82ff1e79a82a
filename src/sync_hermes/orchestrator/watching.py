"""Follows an inquiry by asking the service, which is why any replica can."""

import asyncio
import time
from collections.abc import AsyncIterator

from sync_hermes.api.inquiries import GET_INQUIRY, Inquiry
from sync_hermes.core.errors import RateLimited, Unavailable
from sync_hermes.orchestrator.service import Caller

_FIRST_PAUSE = 0.1
_LONGEST_PAUSE = 2.0  # Each look counts against the caller's rate, and is audited.
_OUTAGE_SECONDS = 90


async def changes(caller: Caller, last: Inquiry) -> AsyncIterator[Inquiry]:
    """Each state after `last`, until it has ended. A revoked key ends it at the next look."""
    pause, answered_at = _FIRST_PAUSE, time.monotonic()
    while not last.state.has_ended:
        await asyncio.sleep(pause)
        pause = min(pause * 1.3, _LONGEST_PAUSE)
        try:
            now = await caller.call(GET_INQUIRY, id=last.id)
        except (Unavailable, RateLimited):
            if time.monotonic() - answered_at > _OUTAGE_SECONDS:
                raise
            continue
        answered_at = time.monotonic()
        if (now.state, now.note, now.changed_at) != (last.state, last.note, last.changed_at):
            last = now
            yield now
