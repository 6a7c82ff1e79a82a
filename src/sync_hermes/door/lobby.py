"""The door as an event loop needs it: never blocking, and with waiting calls taken together."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import Any, Generic, TypeVar

from sync_hermes.access.call import Caller
from sync_hermes.api.operation import Operation
from sync_hermes.api.registry import OPERATIONS
from sync_hermes.core.errors import SyncError
from sync_hermes.door.admission import Knock
from sync_hermes.door.door import Door, Request

Item = TypeVar("Item")
Result = TypeVar("Result")

_LARGEST_GROUP = 64
_CALLS_AT_ONCE = 12  # With the grouping thread, within the pool of 15 PostgreSQL connections.


class Lobby:
    def __init__(self, door: Door) -> None:
        self._door = door
        self._callers = ThreadPoolExecutor(_CALLS_AT_ONCE, "door")
        self._grouper = ThreadPoolExecutor(1, "door-groups")
        self._admissions = _Queue(door.admit, self._grouper)
        self._quick_reads = {
            operation: _Queue(partial(door.admit_and_run, operation), self._grouper)
            for operation in OPERATIONS
            if operation.quick
        }
        self._quick_runs = {
            operation: _Queue(partial(door.run_together, operation), self._grouper)
            for operation in self._quick_reads
        }

    async def admit(self, knock: Knock) -> Caller:
        return await self._admissions.join(knock)

    async def run(self, caller: Caller, request: Request) -> bytes:
        if request.operation.quick and request.arguments == {}:
            return await self._quick_runs[request.operation].join((caller, request.id))
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._callers, self._door.run, caller, request)

    async def visit(self, work: Callable[[Door], Result]) -> Result:
        """For several calls in a row, such as those of one page."""
        in_context = partial(copy_context().run, work, self._door)  # What it logs has the id.
        return await asyncio.get_running_loop().run_in_executor(self._callers, in_context)

    async def offered(
        self, caller: Caller, operations: Sequence[Operation[Any, Any]]
    ) -> list[Operation[Any, Any]]:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._callers, self._door.offered, caller, operations)

    async def quick_read(self, knock: Knock, operation: Operation[Any, Any]) -> bytes:
        return await self._quick_reads[operation].join(knock)

    def close(self) -> None:
        self._callers.shutdown()
        self._grouper.shutdown()


class _Queue(Generic[Item, Result]):
    """Group commit. A lone call goes at once; those that arrive meanwhile form the next group."""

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
            group, self._waiting = self._waiting[:_LARGEST_GROUP], self._waiting[_LARGEST_GROUP:]
            results: Sequence[Result | Exception]
            try:
                items = [item for item, _ in group]
                results = await loop.run_in_executor(self._thread, self._serve, items)
            except Exception as failure:
                results = [failure] * len(group)
            for (_, future), result in zip(group, results, strict=True):
                if future.cancelled():
                    continue
                if isinstance(result, Exception):
                    future.set_exception(result)
                else:
                    future.set_result(result)

    async def _gather(self) -> None:
        """Lets the loop take in the calls that are already on its sockets. It waits for none."""
        size = 0
        while size < len(self._waiting) < _LARGEST_GROUP:
            size = len(self._waiting)
            for _ in range(3):  # To read a request, to start its task, and for that to join.
                await asyncio.sleep(0)
