"""Implements A2A's methods. All state is in the service, so any replica can answer any call."""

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

from sync_hermes.api import a2a_tasks as api
from sync_hermes.api.a2a_tasks import Inquiry, InquiryState
from sync_hermes.core.errors import Conflict
from sync_hermes.surfaces.orchestrator import wording
from sync_hermes.surfaces.orchestrator.a2a.messages import (
    message_of,
    request_in,
    task_of,
    updates_of,
)
from sync_hermes.surfaces.orchestrator.a2a.middleware import caller_in
from sync_hermes.surfaces.orchestrator.a2a.webhooks import Webhooks, check_webhook, set_webhook
from sync_hermes.surfaces.orchestrator.models import Answer
from sync_hermes.surfaces.orchestrator.service_client import CallerClient
from sync_hermes.surfaces.orchestrator.tasks import TaskRunner, changes

BLOCKING_SECONDS = 100.0  # Hermes times out at 120 s, and would then get no task id.

_PAGE_SIZE = 50
_STATES = {types.TaskState.Value(state.in_a2a): state for state in InquiryState}


class Handler(Webhooks):
    def __init__(self, task_runner: TaskRunner, blocking_seconds: float) -> None:
        self._task_runner, self._blocking_seconds = task_runner, blocking_seconds

    # No `validate_request_params` here, since it is slow on large data. `request_in` checks the
    # required fields.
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
            async for a2a_task in changes(caller, taken):
                for update in updates_of(a2a_task):
                    yield update
                if not a2a_task.state.is_under_way:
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
            async for a2a_task in changes(caller, first):
                for update in updates_of(a2a_task):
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
        if params.status and params.status not in _STATES:  # Our tasks never have this state.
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
            await caller.call(api.GET_REACH)  # Only so that a wrong key gets 401 here too.
        raise errors.UnsupportedOperationError("The public card is the whole card.")

    async def _take(
        self, caller: CallerClient, sent: types.SendMessageRequest, context: ServerCallContext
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
            taken = await self._task_runner.reply(caller, request, waiting.id)
        else:
            taken = await self._task_runner.take(caller, request, context_id)
        if isinstance(taken, Answer):
            return message_of(taken, context_id)
        if webhook is not None:
            await set_webhook(caller, taken.id, webhook, context)
        return taken

    async def _wait_for(self, caller: CallerClient, a2a_task: Inquiry) -> Inquiry:
        with suppress(TimeoutError):
            async with asyncio.timeout(self._blocking_seconds):
                async for a2a_task in changes(caller, a2a_task):  # noqa: B020
                    if not a2a_task.state.is_under_way:
                        return a2a_task
        return a2a_task.model_copy(update={"note": wording.task_status(a2a_task)})


def _history_length(
    asked: types.SendMessageConfiguration | types.GetTaskRequest | types.ListTasksRequest,
) -> int | None:
    validate_history_length(asked)
    return asked.history_length if asked.HasField("history_length") else None
