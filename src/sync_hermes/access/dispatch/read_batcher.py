"""Lets asynchronous code call the dispatcher without blocking the event loop.

Admissions and quick reads that arrive together are batched, so that they share one commit. Every
other call runs by itself in a thread pool.
"""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import Any, Generic, TypeVar

from sync_hermes.access.call import Caller
from sync_hermes.access.dispatch.admission import Credentials
from sync_hermes.access.dispatch.dispatcher import Dispatcher, Request
from sync_hermes.api.operation import Operation
from sync_hermes.api.registry import OPERATIONS
from sync_hermes.core.errors import SyncError
from sync_hermes.core.request_bodies import BodyReader

Item = TypeVar("Item")
Result = TypeVar("Result")

_LARGEST_BATCH = 64
# Bytes for all request bodies at once. One sender may use half, which holds the largest body
# that any route takes and a few of 1 MB.
_ROOM_FOR_BODIES = 136 << 20
_CALLS_AT_ONCE = 12  # These and the batch thread must fit in the pool of 15 database connections.


class ReadBatcher:
    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher = dispatcher
        self.bodies = BodyReader(_ROOM_FOR_BODIES)
        self._call_threads = ThreadPoolExecutor(_CALLS_AT_ONCE, "call")
        self._batch_thread = ThreadPoolExecutor(1, "batch")
        self._admissions = _BatchQueue(dispatcher.admit, self._batch_thread)
        self._quick_reads = {
            operation: _BatchQueue(partial(dispatcher.admit_and_run, operation), self._batch_thread)
            for operation in OPERATIONS
            if operation.quick
        }
        self._quick_runs = {
            operation: _BatchQueue(partial(dispatcher.run_together, operation), self._batch_thread)
            for operation in self._quick_reads
        }

    async def admit(self, credentials: Credentials) -> Caller:
        return await self._admissions.join(credentials)

    async def run(self, caller: Caller, request: Request) -> bytes:
        if request.operation.quick and request.arguments == {}:
            return await self._quick_runs[request.operation].join((caller, request.id))
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._call_threads, self._dispatcher.run, caller, request)

    async def in_thread(self, work: Callable[[Dispatcher], Result]) -> Result:
        """Runs work that makes several calls in a row, such as building a console page."""
        # The copied context puts the request's id on whatever the work logs.
        in_context = partial(copy_context().run, work, self._dispatcher)
        return await asyncio.get_running_loop().run_in_executor(self._call_threads, in_context)

    async def offered(
        self, caller: Caller, operations: Sequence[Operation[Any, Any]]
    ) -> list[Operation[Any, Any]]:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(
            self._call_threads, self._dispatcher.offered, caller, operations
        )

    async def quick_read(self, credentials: Credentials, operation: Operation[Any, Any]) -> bytes:
        return await self._quick_reads[operation].join(credentials)

    def close(self) -> None:
        self._call_threads.shutdown()
        self._batch_thread.shutdown()


class _BatchQueue(Generic[Item, Result]):
    """Serves a lone call at once. Calls that arrive while it is served form the next batch."""

    def __init__(
        self, serve: Callable[[Sequence[Item]], list[Result | SyncError]], thread: Executor
    ) -> None:
        self._serve = serve
        self._thread = thread
        self._waiting: list[tuple[Item, asyncio.Future[Result]]] = []
        self._serving: asyncio.Task[None] | None = None

    def join(self, item: Item) -> asyncio.Future[Result]:
        loop = asyncio.get_running_loop()
        future: asyncio.Future[Result] = loop.create_future()
        self._waiting.append((item, future))
        if self._serving is None or self._serving.done():
            self._serving = loop.create_task(self._serve_all())
        return future

    async def _serve_all(self) -> None:
        loop = asyncio.get_running_loop()
        while self._waiting:
            await self._gather()
            batch, self._waiting = self._waiting[:_LARGEST_BATCH], self._waiting[_LARGEST_BATCH:]
            results: Sequence[Result | Exception]
            try:
                items = [item for item, _ in batch]
                results = await loop.run_in_executor(self._thread, self._serve, items)
            except Exception as failure:
                results = [failure] * len(batch)
            for (_, future), result in zip(batch, results, strict=True):
                if future.cancelled():
                    continue
                if isinstance(result, Exception):
                    future.set_exception(result)
                else:
                    future.set_result(result)

    async def _gather(self) -> None:
        """Yields to the event loop, so that requests already received can join this batch."""
        size = 0
        while size < len(self._waiting) < _LARGEST_BATCH:
            size = len(self._waiting)
            # A request takes three turns of the loop: to be read, to start its task, and to join.
            for _ in range(3):
                await asyncio.sleep(0)
