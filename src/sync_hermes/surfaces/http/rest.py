"""A route for each operation that the registry gives one."""

from typing import Any

from pydantic_core import from_json
from starlette import routing
from starlette.requests import ClientDisconnect
from starlette.requests import Request as HttpRequest
from starlette.types import Receive, Scope, Send

from sync_hermes.access.keys import Credential
from sync_hermes.access.permissions import may_call
from sync_hermes.api.invites import TOKEN_PREFIX
from sync_hermes.api.operation import PREFIX, Operation, Route
from sync_hermes.api.registry import OPERATIONS
from sync_hermes.api.rules import CallerKind
from sync_hermes.core.errors import Invalid, SyncError, TooLarge
from sync_hermes.door.door import Request
from sync_hermes.door.lobby import Lobby
from sync_hermes.surfaces.http.bearer import knock_from
from sync_hermes.surfaces.http.problems import refusal

_HEADERS = ((b"content-type", b"application/json"), (b"cache-control", b"no-store"))


def routes(lobby: Lobby) -> list[routing.Route]:
    return [
        routing.Route(
            PREFIX + route.path, _Endpoint(lobby, operation, route), methods=[route.method]
        )
        for operation in OPERATIONS
        if (route := operation.route)
    ]


class _Endpoint:
    """Plain ASGI: the door validates, and its reply is JSON already."""

    def __init__(self, lobby: Lobby, operation: Operation[Any, Any], route: Route) -> None:
        self._lobby = lobby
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
        knock = knock_from(scope, "rest", self._operation.name)
        if self._takes_invites and knock.key.startswith(TOKEN_PREFIX):
            knock = knock._replace(form=Credential.INVITE)  # Anywhere else it is an unknown key.
        if self._operation.quick and not scope["query_string"]:
            return await self._lobby.quick_read(knock, self._operation)
        caller = await self._lobby.admit(knock)
        arguments: dict[str, Any] | SyncError = {}
        try:
            if may_call(caller, self._operation):  # Else the door refuses, and the body is moot.
                arguments = await self._arguments(HttpRequest(scope, receive))
        except SyncError as unreadable:
            arguments = unreadable
        return await self._lobby.run(caller, Request(self._operation, arguments, id=knock.id))

    async def _arguments(self, request: HttpRequest) -> dict[str, Any]:
        if not self._route.has_body:
            return {**request.query_params, **request.path_params}
        return {**object_in(await body_of(request, self._route.max_body)), **request.path_params}


async def body_of(request: HttpRequest, most: int) -> bytes:
    too_large = TooLarge(f"The body may be {most >> 20} MB at most. Send it in parts.")
    if int(request.headers.get("content-length", 0)) > most:
        raise too_large
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > most:
                raise too_large
    except ClientDisconnect:
        raise Invalid("The body was cut off.") from None
    return bytes(body)


def object_in(body: bytes) -> dict[str, Any]:
    try:
        value = from_json(body or b"{}", allow_inf_nan=False)
    except ValueError as error:
        raise Invalid(f"The body is not JSON: {error}.") from None
    if not isinstance(value, dict):
        raise Invalid("The body must be a JSON object, with the arguments as its fields.")
    return value
