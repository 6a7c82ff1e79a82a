"""A route for each operation that the registry gives one."""

from contextlib import AsyncExitStack
from typing import Any

from starlette import routing
from starlette.requests import Request as HttpRequest
from starlette.types import Receive, Scope, Send

from sync_hermes.access.dispatch.dispatcher import Request
from sync_hermes.access.dispatch.read_batcher import ReadBatcher
from sync_hermes.access.keys import CredentialKind
from sync_hermes.access.permissions import may_call
from sync_hermes.api.access_rules import CallerKind
from sync_hermes.api.body_limits import most_values
from sync_hermes.api.invites import TOKEN_PREFIX
from sync_hermes.api.operation import PREFIX, Operation, Route
from sync_hermes.api.registry import OPERATIONS
from sync_hermes.core.errors import Invalid, SyncError
from sync_hermes.core.request_bodies import Body
from sync_hermes.surfaces.http.credentials import credentials_from
from sync_hermes.surfaces.http.problems import refusal

_HEADERS = ((b"content-type", b"application/json"), (b"cache-control", b"no-store"))


def routes(batcher: ReadBatcher) -> list[routing.Route]:
    return [
        routing.Route(
            PREFIX + route.path, _Endpoint(batcher, operation, route), methods=[route.method]
        )
        for operation in OPERATIONS  # The most frequent call, the profile read, is first.
        if (route := operation.route)
    ]


class _Endpoint:
    """A plain ASGI endpoint, since the dispatcher validates the input and already returns JSON."""

    def __init__(self, batcher: ReadBatcher, operation: Operation[Any, Any], route: Route) -> None:
        self._batcher = batcher
        self._operation = operation
        self._route = route
        self._takes_invites = CallerKind.INVITEE in operation.rule.callers

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            reply = await self._answer(scope, receive)
        except SyncError as error:
            await refusal(error)(scope, receive, send)
            return
        headers = [*_HEADERS, (b"content-length", b"%d" % len(reply))]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await send({"type": "http.response.body", "body": reply})

    async def _answer(self, scope: Scope, receive: Receive) -> bytes:
        credentials = credentials_from(scope, "rest", self._operation.name)
        # An operation that takes no invites treats an invite's token as an unknown key.
        if self._takes_invites and credentials.key.startswith(TOKEN_PREFIX):
            credentials = credentials._replace(form=CredentialKind.INVITE)
        if self._operation.quick and not scope["query_string"]:
            return await self._batcher.quick_read(credentials, self._operation)
        caller = await self._batcher.admit(credentials)
        request = HttpRequest(scope)
        arguments: dict[str, Any] | SyncError = {}
        async with AsyncExitStack() as held:
            try:
                if not self._route.has_body:
                    arguments = {**request.query_params, **request.path_params}
                # A caller who may not call this is refused with the body unread.
                elif may_call(caller, self._operation):
                    most = self._route.max_body
                    reading = self._batcher.bodies.read(scope, receive, caller.person, most)
                    body = await held.enter_async_context(reading)
                    arguments = await object_in(body, self._operation) | request.path_params
            except SyncError as unreadable:
                arguments = unreadable
            return await self._batcher.run(
                caller, Request(self._operation, arguments, id=credentials.id)
            )


async def object_in(body: Body, operation: Operation[Any, Any]) -> dict[str, Any]:
    if operation.unpacks:
        await body.wait_to_run_alone()
    value = await body.json(most_values(operation))
    body.content.clear()
    if not isinstance(value, dict):
        raise Invalid("The body must be a JSON object, with the arguments as its fields.")
    return value
