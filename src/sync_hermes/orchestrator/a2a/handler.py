"""A2A's methods. Each is one or two calls to the service, so every replica answers alike."""

import asyncio
import uuid
from collections.abc import AsyncGenerator
from contextlib import suppress
from datetime import UTC

from a2a import types
from a2a.server.context import ServerCallContext
from a2a.server.events import Event
from a2a.server.request_handlers.request_handler import validate_request_params
from a2a.utils import errors
from a2a.utils.task import validate_history_length, validate_page_size

from sync_hermes.api import inquiries as api
from sync_hermes.api.inquiries import Inquiry, InquiryState
from sync_hermes.core.errors import Conflict
from sync_hermes.orchestrator import wording
from sync_hermes.orchestrator.a2a.entrance import caller_in
from sync_hermes.orchestrator.a2a.messages import message_of, request_in, task_of, updates_of
from sync_hermes.orchestrator.a2a.webhooks import Webhooks, check_webhook, set_webhook
from sync_hermes.orchestrator.errands import Errands
from sync_hermes.orchestrator.requests import Answer
from sync_hermes.orchestrator.service import Caller
from sync_hermes.orchestrator.watching import changes

BLOCKING_SECONDS = 100.0  # Hermes gives up at 120, and would then have no task id.

_PAGE_SIZE = 50
_STATES = {types.TaskState.Value(state.in_a2a): state for state in InquiryState}


class Handler(Webhooks):
    def __init__(self, errands: Errands, blocking_seconds: float) -> None:
        self._errands, self._blocking_seconds = errands, blocking_seconds

    # `request_in` checks the required fields. The SDK's check walks all the data, slowly.
    async def on_message_send(
        self, params: types.SendMessageRequest, context: ServerCallContext
    ) -> types.Task | types.Message:
        with caller_in(context) as caller:
            taken = await self._take(caller, params, context)
            if isinstance(taken, types.Message):
                return taken
            if taken.state.is_under_way and not params.configuration.return_immediately:
                taken = await self._wait_for(caller, taken)
            return task_of(taken, _history_length(params.configuration))

    async def on_message_send_stream(
        self, params: types.SendMessageRequest, context: ServerCallContext
    ) -> AsyncGenerator[Event]:
        with caller_in(context) as caller:
            taken = await self._take(caller, params, context)
            if isinstance(taken, types.Message):
                yield taken
                return
            yield task_of(taken, _history_length(params.configuration))
            if not taken.state.is_under_way:
                return
            async for inquiry in changes(caller, taken):
                for update in updates_of(inquiry):
                    yield update
                if not inquiry.state.is_under_way:
                    return

    @validate_request_params
    async def on_subscribe_to_task(
        self, params: types.SubscribeToTaskRequest, context: ServerCallContext
    ) -> AsyncGenerator[Event]:
        with caller_in(context) as caller:
            first = await caller.call(api.GET_INQUIRY, id=params.id)
            if first.state.has_ended:
                raise errors.UnsupportedOperationError(
                    f"That task is {first.state}. Get it instead."
                )
            yield task_of(first)
            async for inquiry in changes(caller, first):
                for update in updates_of(inquiry):
                    yield update

    @validate_request_params
    async def on_get_task(
        self, params: types.GetTaskRequest, context: ServerCallContext
    ) -> types.Task:
        with caller_in(context) as caller:
            length = _history_length(params)
            return task_of(await caller.call(api.GET_INQUIRY, id=params.id), length)

    @validate_request_params
    async def on_list_tasks(
        self, params: types.ListTasksRequest, context: ServerCallContext
    ) -> types.ListTasksResponse:
        size = params.page_size if params.HasField("page_size") else _PAGE_SIZE
        validate_page_size(size)
        length, since = _history_length(params), None
        if params.HasField("status_timestamp_after"):
            since = params.status_timestamp_after.ToDatetime(UTC).isoformat()
        with caller_in(context) as caller:
            page = await caller.call(
                api.LIST_INQUIRIES,
                context_id=params.context_id or None,
                state=_STATES.get(params.status),
                changed_since=since,
                limit=size,
                after=params.page_token or None,
            )
        if params.status and params.status not in _STATES:  # No task of ours is ever in it.
            return types.ListTasksResponse(page_size=size)
        return types.ListTasksResponse(
            tasks=[task_of(one, length) for one in page.inquiries],
            next_page_token=page.next,
            page_size=size,
            total_size=page.total,
        )

    @validate_request_params
    async def on_cancel_task(
        self, params: types.CancelTaskRequest, context: ServerCallContext
    ) -> types.Task:
        with caller_in(context) as caller:
            try:
                return task_of(await caller.call(api.CANCEL_INQUIRY, id=params.id))
            except Conflict as ended:
                raise errors.TaskNotCancelableError(str(ended)) from None

    async def on_get_extended_agent_card(
        self, params: types.GetExtendedAgentCardRequest, context: ServerCallContext
    ) -> types.AgentCard:
        with caller_in(context) as caller:
            await caller.call(api.GET_REACH)  # Only so that a wrong key is told so here too.
        raise errors.UnsupportedOperationError("The public card is the whole card.")

    async def _take(
        self, caller: Caller, sent: types.SendMessageRequest, context: ServerCallContext
    ) -> types.Message | Inquiry:
        request, message = request_in(sent), sent.message
        _history_length(sent.configuration)
        webhook = None
        if sent.configuration.HasField("task_push_notification_config"):
            webhook = sent.configuration.task_push_notification_config
            await check_webhook(caller, message.task_id, webhook)
        context_id = message.context_id or str(uuid.uuid4())
        taken: Answer | Inquiry
        if message.task_id:
            waiting = await caller.call(api.GET_INQUIRY, id=message.task_id)
            if message.context_id not in ("", waiting.context_id):
                raise errors.InvalidParamsError("That task is of another context.")
            taken = await self._errands.reply(caller, request, waiting.id)
        else:
            taken = await self._errands.take(caller, request, context_id)
        if isinstance(taken, Answer):
            return message_of(taken, context_id)
        if webhook is not None:
            await set_webhook(caller, taken.id, webhook, context)
        return taken

    async def _wait_for(self, caller: Caller, inquiry: Inquiry) -> Inquiry:
        with suppress(TimeoutError):
            async with asyncio.timeout(self._blocking_seconds):
                async for inquiry in changes(caller, inquiry):  # noqa: B020
                    if not inquiry.state.is_under_way:
                        return inquiry
        return inquiry.model_copy(update={"note": wording.standing(inquiry)})


def _history_length(
    asked: types.SendMessageConfiguration | types.GetTaskRequest | types.ListTasksRequest,
) -> int | None:
    validate_history_length(asked)
    return asked.history_length if asked.HasField("history_length") else None
