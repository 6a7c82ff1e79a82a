"""A2A's four methods on push notification configurations."""

import uuid

from a2a import types
from a2a.server.context import ServerCallContext
from a2a.server.request_handlers.request_handler import RequestHandler, validate_request_params
from a2a.utils.errors import TaskNotFoundError

from sync_hermes.api import push as api
from sync_hermes.api.a2a_tasks import Json
from sync_hermes.surfaces.orchestrator.a2a.middleware import caller_in
from sync_hermes.surfaces.orchestrator.service_client import CallerClient

Config = types.TaskPushNotificationConfig


class Webhooks(RequestHandler):
    @validate_request_params
    async def on_create_task_push_notification_config(
        self, params: Config, context: ServerCallContext
    ) -> Config:
        with caller_in(context) as caller:
            return await set_webhook(caller, params.task_id, params, context)

    @validate_request_params
    async def on_get_task_push_notification_config(
        self, params: types.GetTaskPushNotificationConfigRequest, context: ServerCallContext
    ) -> Config:
        for config in await _configs(context, params.task_id):
            if config.id == params.id:
                return config
        raise TaskNotFoundError("The task has no push configuration of that id.")

    @validate_request_params
    async def on_list_task_push_notification_configs(
        self, params: types.ListTaskPushNotificationConfigsRequest, context: ServerCallContext
    ) -> types.ListTaskPushNotificationConfigsResponse:
        configs = await _configs(context, params.task_id)
        return types.ListTaskPushNotificationConfigsResponse(configs=configs)

    @validate_request_params
    async def on_delete_task_push_notification_config(
        self, params: types.DeleteTaskPushNotificationConfigRequest, context: ServerCallContext
    ) -> None:
        with caller_in(context) as caller:
            await caller.call(api.DELETE_PUSH, inquiry=params.task_id, id=params.id)


async def check_webhook(caller: CallerClient, task_id: str, config: Config) -> None:
    """Validates a webhook sent with a message, so that it is not refused after work has begun."""
    await caller.call(
        api.CHECK_PUSH,
        inquiry=task_id or None,
        id=config.id or str(uuid.uuid4()),
        webhook=_webhook(config),
    )


async def set_webhook(
    caller: CallerClient, task_id: str, config: Config, context: ServerCallContext
) -> Config:
    id_ = config.id or str(uuid.uuid4())
    webhook = _webhook(config) | {"version": context.state["headers"]["a2a-version"]}
    push = await caller.call(api.SET_PUSH, inquiry=task_id, id=id_, webhook=webhook)
    return _config(task_id, push)


async def _configs(context: ServerCallContext, task_id: str) -> list[Config]:
    with caller_in(context) as caller:
        found = await caller.call(api.LIST_PUSHES, inquiry=task_id)
    return [_config(task_id, push) for push in found.pushes]


def _webhook(config: Config) -> Json:
    login = config.authentication
    given = {"token": config.token, "scheme": login.scheme, "credentials": login.credentials}
    return {"url": config.url} | {name: value for name, value in given.items() if value}


def _config(task_id: str, push: api.Push) -> Config:
    login = types.AuthenticationInfo(scheme=push.scheme) if push.scheme else None
    return Config(id=push.id, task_id=task_id, url=push.url, token=push.token, authentication=login)
