"""Reads request bodies, and limits the memory that all of them use at once.

A large body reserves its bytes before it is read, and waits for a slot before it is parsed. A small
body does neither, so ordinary calls never wait behind large ones.
"""

import asyncio
import gc
from collections import Counter
from collections.abc import AsyncIterator, Hashable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

from starlette.datastructures import Headers
from starlette.types import Receive, Scope

from sync_hermes.core.errors import Invalid, RateLimited, TooLarge
from sync_hermes.core.json_limits import checked_count, parse_counted

# Passed to an SDK in place of a bad body, so that the SDK replies with its protocol's error.
NO_JSON = b"?"

_SMALL_BYTES, _SMALL_VALUES = 64 << 10, 1_000
_MEDIUM_BYTES, _MEDIUM_VALUES = 1 << 20, 20_000
_MEDIUM_AT_ONCE = 4
_COLLECT_EVERY = 4 << 20
_WAIT_SECONDS = 60
# A sender that stalls must not keep its reservation.
_GRACE_SECONDS = 30
_SLOWEST_BYTES_A_SECOND = 20_000


class Body:
    """A request body that has been read. Parsing a large one first waits for a slot."""

    def __init__(
        self, medium: asyncio.Semaphore, large: asyncio.Lock, held: AsyncExitStack
    ) -> None:
        self.content = bytearray()
        self._medium, self._large, self._held = medium, large, held
        self._is_alone = False

    async def json(self, most_values: int) -> Any:
        if len(self.content) > _MEDIUM_BYTES:
            await self.wait_to_run_alone()
            await asyncio.to_thread(checked_count, self.content, most_values)
            return await asyncio.to_thread(parse_counted, self.content)
        await self.wait_for_slot(checked_count(self.content, most_values))
        return parse_counted(self.content)

    async def wait_for_slot(self, values: int = 0) -> None:
        """Waits for a parsing slot for the body's size, and holds it until the request ends."""
        if len(self.content) > _MEDIUM_BYTES or values > _MEDIUM_VALUES:
            await self.wait_to_run_alone()
        elif len(self.content) > _SMALL_BYTES or values > _SMALL_VALUES:
            await self._held.enter_async_context(self._medium)

    async def wait_to_run_alone(self) -> None:
        """Waits for the single slot for large bodies and for files that may unpack to much more."""
        if not self._is_alone:
            await self._held.enter_async_context(self._large)
            self._is_alone = True
            gc.collect()  # Frees the garbage that the previous large body left.


class BodyReader:
    """Reads the request bodies of one process, within a shared budget of `room` bytes.

    One sender may use half of the budget at most, and so cannot block the others.
    """

    def __init__(self, room: int) -> None:
        self._room = room
        self._uncollected = 0
        self._reserved: Counter[Hashable] = Counter()
        self._freed = asyncio.Event()
        self._medium, self._large = asyncio.Semaphore(_MEDIUM_AT_ONCE), asyncio.Lock()

    @asynccontextmanager
    async def read(
        self,
        scope: Scope,
        receive: Receive,
        sender: Hashable,
        most: int,
        fix: str = "Send it in parts.",
    ) -> AsyncIterator[Body]:
        """Yields the body, which is freed when the block ends. Send the reply after the block."""
        headers = Headers(scope=scope)
        if headers.get("content-encoding", "").lower() not in ("", "identity"):
            raise Invalid("A compressed body is not taken. Send it without Content-Encoding.")
        size = int(headers.get("content-length", most))
        async with AsyncExitStack() as held:
            body = Body(self._medium, self._large, held)
            held.callback(body.content.clear)
            more = size <= most and await _fill(body.content, receive, _SMALL_BYTES)
            if more or len(body.content) > _SMALL_BYTES:
                await self._reserve(sender, size)
                held.callback(self._release, sender, size)
            if more:
                await _fill_in_time(body.content, receive, size)
            if size > most or len(body.content) > size:
                raise TooLarge(f"The body may be {most >> 20} MB at most. {fix}")
            self._collect_garbage(len(body.content))
            yield body

    def _collect_garbage(self, size: int) -> None:
        """Runs the garbage collector after every few megabytes of bodies.

        An error's traceback keeps its body in a reference cycle. Python schedules collections by
        the number of objects, not their size, so it would free such bodies too late.
        """
        self._uncollected += size
        if self._uncollected > _COLLECT_EVERY:
            self._uncollected = 0
            gc.collect()

    async def _reserve(self, sender: Hashable, size: int) -> None:
        try:
            async with asyncio.timeout(_WAIT_SECONDS):
                while (
                    self._reserved.total() + size > self._room
                    or self._reserved[sender] + size > self._room // 2
                ):
                    self._freed.clear()
                    await self._freed.wait()
        except TimeoutError:
            raise RateLimited(
                "Other large requests are being handled, and this one was not read. Send it again."
            ) from None
        self._reserved[sender] += size

    def _release(self, sender: Hashable, size: int) -> None:
        self._reserved -= Counter({sender: size})
        self._freed.set()


def replaying(content: bytes, then: Receive) -> Receive:
    """Returns a `receive` that yields `content` again, for a library that reads the body itself."""
    unread = [{"type": "http.request", "body": content}]

    async def receive() -> Any:
        return unread.pop() if unread else await then()

    return receive


async def _fill(content: bytearray, receive: Receive, most: int) -> bool:
    """Reads to the body's end, or just past `most` bytes. Returns whether more is to come."""
    more = True
    while more and len(content) <= most:
        message = await receive()
        if message["type"] == "http.disconnect":
            raise Invalid("The body was cut off.")
        content += message.get("body", b"")
        more = message.get("more_body", False)
    return more


async def _fill_in_time(content: bytearray, receive: Receive, most: int) -> None:
    step = _GRACE_SECONDS * _SLOWEST_BYTES_A_SECOND
    more = True
    while more and len(content) <= most:
        try:
            async with asyncio.timeout(_GRACE_SECONDS):
                more = await _fill(content, receive, min(len(content) + step, most))
        except TimeoutError:
            raise Invalid(
                f"The body came slower than {_SLOWEST_BYTES_A_SECOND // 1_000} KB a second. "
                "Send it again, or in parts."
            ) from None
