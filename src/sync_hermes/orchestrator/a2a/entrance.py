"""What is HTTP's to say, before and after the SDK: no valid key, too many calls, too large."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from a2a.server.context import ServerCallContext
from a2a.server.routes.common import ServerCallContextBuilder
from a2a.utils import errors as a2a
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sync_hermes.core import errors
from sync_hermes.core.errors import Forbidden, RateLimited, SyncError, Unauthenticated
from sync_hermes.core.redaction import without_keys
from sync_hermes.orchestrator.a2a.bodies import body_of
from sync_hermes.orchestrator.a2a.dialects import label_json, served_version_in
from sync_hermes.orchestrator.service import Caller, Service

_VISIT = "sync_hermes.visit"
_IN_A2A: Mapping[type[SyncError], type[a2a.A2AError]] = {
    errors.NotFound: a2a.TaskNotFoundError,
    errors.Conflict: a2a.UnsupportedOperationError,
    errors.Invalid: a2a.InvalidParamsError,
    errors.TooLarge: a2a.InvalidParamsError,
}
_RPC_STATUS = {
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    413: "RESOURCE_EXHAUSTED",
    429: "RESOURCE_EXHAUSTED",
    503: "UNAVAILABLE",
}
_log = logging.getLogger("sync_hermes")


@dataclass
class _Visit:
    caller: Caller
    refusal: SyncError | None = None  # The SDK would answer it with 200, or with 500.


class Entrance:
    def __init__(self, inside: ASGIApp, service: Service) -> None:
        self._inside, self._service = inside, service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            visit = scope[_VISIT] = _Visit(Caller(self._service, _key_in(scope)))
            unread = [{"type": "http.request", "body": await body_of(visit.caller, receive)}]
        except SyncError as error:
            return await refusal(error)(scope, receive, send)
        start: Message | None = None
        is_replaced = False

        async def again() -> Message:
            return unread.pop() if unread else await receive()

        async def unless_refused(message: Message) -> None:
            nonlocal start, is_replaced
            if message["type"] == "http.response.start":
                start = message  # It waits, since a 0.3 stream starts before its key is tried.
                return
            if start and visit.refusal:
                is_replaced = True
                await refusal(visit.refusal)(scope, receive, send)
            elif start:
                label_json(start, scope)
                await send(start)
            start = None
            if not is_replaced:
                await send(message)

        return await self._inside(scope, again, unless_refused)


class Contexts(ServerCallContextBuilder):
    """The SDK gets one header. The caller is their key: a `tenant` that they name is ignored."""

    def build(self, request: Request) -> ServerCallContext:
        headers = {"a2a-version": served_version_in(request)}
        return ServerCallContext(state={"headers": headers, _VISIT: request.scope[_VISIT]})


@contextmanager
def caller_in(context: ServerCallContext) -> Iterator[Caller]:
    """The service's refusals leave the block as A2A's errors."""
    visit: _Visit = context.state[_VISIT]
    try:
        yield visit.caller
    except SyncError as error:
        if isinstance(error, Unauthenticated | Forbidden | RateLimited):
            visit.refusal = error
        raise _IN_A2A.get(type(error), a2a.InternalError)(without_keys(str(error))) from None
    except a2a.A2AError:
        raise
    except Exception:
        _log.exception("An A2A request failed.")
        raise a2a.InternalError("The orchestrator failed. The cause is in its log.") from None


def refusal(error: SyncError) -> Response:
    """As a google.rpc.Status, the form that A2A gives its HTTP errors."""
    headers = {"WWW-Authenticate": "Bearer"} if isinstance(error, Unauthenticated) else {}
    if isinstance(error, RateLimited):
        headers["Retry-After"] = str(error.retry_after)
    status = _RPC_STATUS.get(error.status, "UNKNOWN")
    said = {"code": error.status, "status": status, "message": without_keys(str(error))}
    return JSONResponse({"error": said}, error.status, headers)


def _key_in(scope: Scope) -> str:
    scheme, _, key = Headers(scope=scope).get("authorization", "").partition(" ")
    key = key.strip()
    if scheme.lower() != "bearer" or not (
        0 < len(key) <= 200 and key.isascii() and key.isprintable()
    ):
        raise Unauthenticated("Send your own Sync key, as `Authorization: Bearer KEY`.")
    return key
