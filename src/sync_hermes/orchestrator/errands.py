"""A request's way to its answer or its task, and the work that goes on after it."""

import asyncio
import logging
from contextlib import suppress

from sync_hermes.api import inquiries as api
from sync_hermes.api.inquiries import HeldInquiry, Inquiry, Step
from sync_hermes.core.errors import Conflict, Invalid, RateLimited, SyncError, TooLarge, Unavailable
from sync_hermes.core.redaction import without_keys
from sync_hermes.orchestrator.requests import Answer, Request, Responder, Result, Work
from sync_hermes.orchestrator.service import Caller

_BEAT_SECONDS = 3  # Also how soon a cancellation on another replica stops the work.
_WORKING = Step(state="working")
_SHUT_DOWN = Step(state="failed", note="The orchestrator was shut down. Ask again.")
_log = logging.getLogger("sync_hermes")


class Errands:
    def __init__(self, responder: Responder) -> None:
        self._responder = responder
        self._under_way: set[asyncio.Task[None]] = set()

    async def take(self, caller: Caller, request: Request, context_id: str) -> Answer | Inquiry:
        """Words in the context of a waiting task may be its reply: some clients send no task id."""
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
        return self._going_on(caller, held, result)

    async def reply(
        self, caller: Caller, request: Request, id_: str, reach: api.CallerReach | None = None
    ) -> Inquiry:
        held = await caller.call(api.RESUME_INQUIRY, id=id_, said=request.as_said().model_dump())
        result: Result
        try:
            result = await self._responder.respond(caller, request, reach, held.pending)
        except SyncError as error:
            result = _stopped_by(error)
        return self._going_on(caller, await _advance(caller, held, _step_of(result)), result)

    async def stop(self) -> None:
        for task in self._under_way:
            task.cancel()
        await asyncio.gather(*self._under_way, return_exceptions=True)

    def _going_on(self, caller: Caller, held: HeldInquiry, result: Result) -> Inquiry:
        if callable(result):
            task = asyncio.create_task(_see_through(caller, held, result))
            self._under_way.add(task)
            task.add_done_callback(self._under_way.discard)
        return held


async def _see_through(caller: Caller, held: HeldInquiry, work: Work) -> None:
    """Ends with the work, or as soon as the task is no longer ours: canceled, or lapsed."""
    working = asyncio.ensure_future(_ending_of(work))
    try:
        with suppress(SyncError):
            while not (await asyncio.wait([working], timeout=_BEAT_SECONDS))[0]:
                await _insist(caller, held, _WORKING)
            await _insist(caller, held, working.result())
    except asyncio.CancelledError:
        with suppress(SyncError):
            await _advance(caller, held, _SHUT_DOWN)
        raise
    finally:
        working.cancel()
        await asyncio.wait([working])


async def _ending_of(work: Work) -> Step:
    try:
        return await work()
    except SyncError as error:
        return _stopped_by(error)
    except Exception as error:
        _log.error("An open question failed: %s", type(error).__name__)  # Its text may quote one.
        return Step(state="failed", note="The orchestrator failed. Tell whoever runs it.")


async def _insist(caller: Caller, held: HeldInquiry, step: Step) -> None:
    """A service that restarts within the lease costs no answer."""
    for _ in range(api.LEASE_SECONDS // _BEAT_SECONDS):
        with suppress(Unavailable, RateLimited):
            await _advance(caller, held, step)
            return
        await asyncio.sleep(_BEAT_SECONDS)
    raise Unavailable("The lease has lapsed.")


async def _advance(caller: Caller, held: HeldInquiry, step: Step) -> HeldInquiry:
    return await caller.call(
        api.ADVANCE_INQUIRY, id=held.id, lease=held.lease, step=step.model_dump()
    )


def _step_of(result: Result) -> Step:
    if isinstance(result, Answer):
        return Step(state="completed", parts=result.parts)
    return result if isinstance(result, Step) else _WORKING


def _stopped_by(error: SyncError) -> Step:
    note = without_keys(str(error))
    return Step(state="rejected" if isinstance(error, Invalid | TooLarge) else "failed", note=note)
