"""The life of an A2A task: opens or resumes it, runs its background work, and polls for changes."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import suppress

from sync_hermes.api import a2a_tasks as api
from sync_hermes.api.a2a_tasks import GET_INQUIRY, HeldInquiry, Inquiry, Step
from sync_hermes.core.errors import Conflict, Invalid, RateLimited, SyncError, TooLarge, Unavailable
from sync_hermes.standalone.shared.secrets.redaction import without_keys
from sync_hermes.surfaces.orchestrator.models import Answer, Request, Responder, Result, Work
from sync_hermes.surfaces.orchestrator.service_client import CallerClient

_HEARTBEAT_SECONDS = 3  # Also how soon a cancellation on another replica stops the work.
_WORKING = Step(state="working")
_SHUT_DOWN = Step(state="failed", note="The orchestrator was shut down. Ask again.")
_log = logging.getLogger("sync_hermes")


_FIRST_PAUSE = 0.1
_LONGEST_PAUSE = 2.0  # Each poll counts against the caller's rate limit, and is audited.
_OUTAGE_SECONDS = 90


class TaskRunner:
    """Turns a request into an immediate answer, or into a task that runs in the background."""

    def __init__(self, responder: Responder) -> None:
        self._responder = responder
        self._running: set[asyncio.Task[None]] = set()

    async def take(
        self, caller: CallerClient, request: Request, context_id: str
    ) -> Answer | Inquiry:
        """Handles a message without a task id.

        Some clients never send one, so text in the context of a waiting task may still be the reply
        to that task.
        """
        reach = None
        if not request.skill:
            reach = await caller.call(api.GET_REACH, context_id=context_id)
            if reach.waiting and await self._responder.is_reply(
                request, reach, reach.pending or {}
            ):
                with suppress(Conflict):  # Another reply came first, so this is a new request.
                    return await self.reply(caller, request, reach.waiting, reach)
        result = await self._responder.respond(caller, request, reach, None)
        if isinstance(result, Answer):
            return result
        opening = {"said": request.as_said().model_dump(), "step": _step_of(result).model_dump()}
        held = await caller.call(api.OPEN_INQUIRY, context_id=context_id, **opening)
        return self._start_work(caller, held, result)

    async def reply(
        self, caller: CallerClient, request: Request, id_: str, reach: api.CallerReach | None = None
    ) -> Inquiry:
        held = await caller.call(api.RESUME_INQUIRY, id=id_, said=request.as_said().model_dump())
        result: Result
        try:
            result = await self._responder.respond(caller, request, reach, held.pending)
        except SyncError as error:
            result = _error_step(error)
        return self._start_work(caller, await _advance(caller, held, _step_of(result)), result)

    async def stop(self) -> None:
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)

    def _start_work(self, caller: CallerClient, held: HeldInquiry, result: Result) -> Inquiry:
        if callable(result):
            task = asyncio.create_task(_run_with_heartbeat(caller, held, result))
            self._running.add(task)
            task.add_done_callback(self._running.discard)
        return held


async def _run_with_heartbeat(caller: CallerClient, held: HeldInquiry, work: Work) -> None:
    """Runs the work and renews its lease.

    Stops early if the task is canceled or the lease lapses.
    """
    working = asyncio.ensure_future(_final_step(work))
    try:
        with suppress(SyncError):
            while not (await asyncio.wait([working], timeout=_HEARTBEAT_SECONDS))[0]:
                await _advance_with_retries(caller, held, _WORKING)
            await _advance_with_retries(caller, held, working.result())
    except asyncio.CancelledError:
        with suppress(SyncError):
            await _advance(caller, held, _SHUT_DOWN)
        raise
    finally:
        working.cancel()
        await asyncio.wait([working])


async def _final_step(work: Work) -> Step:
    try:
        return await work()
    except SyncError as error:
        return _error_step(error)
    except Exception as error:
        # The message may quote the question.
        _log.error("An open question failed: %s", type(error).__name__)
        return Step(state="failed", note="The orchestrator failed. Tell whoever runs it.")


async def _advance_with_retries(caller: CallerClient, held: HeldInquiry, step: Step) -> None:
    """Reports a step, retrying while the lease lasts, so that a service restart loses no answer."""
    for _ in range(api.LEASE_SECONDS // _HEARTBEAT_SECONDS):
        with suppress(Unavailable, RateLimited):
            await _advance(caller, held, step)
            return
        await asyncio.sleep(_HEARTBEAT_SECONDS)
    raise Unavailable("The lease has lapsed.")


async def _advance(caller: CallerClient, held: HeldInquiry, step: Step) -> HeldInquiry:
    return await caller.call(
        api.ADVANCE_INQUIRY, id=held.id, lease=held.lease, step=step.model_dump()
    )


def _step_of(result: Result) -> Step:
    if isinstance(result, Answer):
        return Step(state="completed", parts=result.parts)
    return result if isinstance(result, Step) else _WORKING


def _error_step(error: SyncError) -> Step:
    note = without_keys(str(error))
    return Step(state="rejected" if isinstance(error, Invalid | TooLarge) else "failed", note=note)


async def changes(caller: CallerClient, last: Inquiry) -> AsyncIterator[Inquiry]:
    """Polls the service and yields each state after `last`, until the task ends.

    If the caller's key is revoked, the next poll raises.
    """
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
