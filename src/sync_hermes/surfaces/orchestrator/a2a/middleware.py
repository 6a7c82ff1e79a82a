"""HTTP handling around the A2A SDK: the caller's key, limits on the body, and error statuses."""

import logging
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass

from a2a.server.context import ServerCallContext
from a2a.server.routes.common import ServerCallContextBuilder
from a2a.utils import errors as a2a
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sync_hermes.api.a2a_tasks import GET_REACH
from sync_hermes.core import errors
from sync_hermes.core.errors import Forbidden, Invalid, RateLimited, SyncError, Unauthenticated
from sync_hermes.core.json_limits import checked_count, parse_counted
from sync_hermes.core.request_bodies import NO_JSON, BodyReader, replaying
from sync_hermes.standalone.shared.secrets.redaction import without_keys
from sync_hermes.surfaces.orchestrator.a2a.dialects import label_json, served_version_in
from sync_hermes.surfaces.orchestrator.service_client import CallerClient, ServiceClient

_CALL_STATE = "sync_hermes.visit"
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


MAX_BODY = 5 << 20
MAX_VALUES = 10_000  # Protobuf takes about 5 µs for each value, and blocks the event loop.
# Total bytes in memory. Bodies are not handled in turn, since a request may wait long for its
# answer.
MAX_TOTAL_BYTES = 12 << 20

_MAX_BYTES_BEFORE_AUTH = 4 << 10  # The key is checked once a body exceeds this.
_FIX = "A person can hand in a longer transcript with `sync-hermes capture`."


@dataclass
class _CallState:
    caller: CallerClient
    refusal: SyncError | None = None  # Sent as an HTTP error, where the SDK would send 200 or 500.


class HttpMiddleware:
    def __init__(self, inside: ASGIApp, service: ServiceClient) -> None:
        self._inside, self._service = inside, service
        self._bodies = BodyReader(MAX_TOTAL_BYTES)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with AsyncExitStack() as held:
            try:
                call_state = scope[_CALL_STATE] = _CallState(
                    CallerClient(self._service, _key_in(scope))
                )
                reading = checked_body(self._bodies, call_state.caller, scope, receive)
                again = await held.enter_async_context(reading)
            except SyncError as error:
                return await refusal(error)(scope, receive, send)
            return await self._answer(call_state, scope, again, send)

    async def _answer(
        self, call_state: _CallState, scope: Scope, receive: Receive, send: Send
    ) -> None:
        start: Message | None = None
        is_replaced = False

        async def unless_refused(message: Message) -> None:
            nonlocal start, is_replaced
            if message["type"] == "http.response.start":
                start = message  # Held back, since a 0.3 stream starts before the key is checked.
                return
            if start and call_state.refusal:
                is_replaced = True
                await refusal(call_state.refusal)(scope, receive, send)
            elif start:
                label_json(start, scope)
                await send(start)
            start = None
            if not is_replaced:
                await send(message)

        return await self._inside(scope, receive, unless_refused)


class ContextBuilder(ServerCallContextBuilder):
    """Passes the SDK only the version header.

    The key identifies the caller, so `tenant` is ignored.
    """

    def build(self, request: Request) -> ServerCallContext:
        headers = {"a2a-version": served_version_in(request)}
        return ServerCallContext(
            state={"headers": headers, _CALL_STATE: request.scope[_CALL_STATE]}
        )


@contextmanager
def caller_in(context: ServerCallContext) -> Iterator[CallerClient]:
    """Yields the caller's client, and converts errors raised in the block into A2A errors."""
    call_state: _CallState = context.state[_CALL_STATE]
    try:
        yield call_state.caller
    except SyncError as error:
        if isinstance(error, Unauthenticated | Forbidden | RateLimited):
            call_state.refusal = error
        raise _IN_A2A.get(type(error), a2a.InternalError)(without_keys(str(error))) from None
    except a2a.A2AError:
        raise
    except Exception:
        _log.exception("An A2A request failed.")
        raise a2a.InternalError("The orchestrator failed. The cause is in its log.") from None


def refusal(error: SyncError) -> Response:
    """Returns the error as a google.rpc.Status, which is A2A's format for HTTP errors."""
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


@asynccontextmanager
async def checked_body(
    bodies: BodyReader, caller: CallerClient, scope: Scope, receive: Receive
) -> AsyncIterator[Receive]:
    """Reads the body within its limits, and yields a `receive` that replays it to the SDK."""
    size = 0

    async def checking_the_key() -> Message:
        nonlocal size
        message = await receive()
        before, size = size, size + len(message.get("body", b""))
        if before <= _MAX_BYTES_BEFORE_AUTH < size:
            await caller.call(GET_REACH)
        return message

    async with bodies.read(scope, checking_the_key, caller.key, MAX_BODY, _FIX) as body:
        checked_count(body.content, MAX_VALUES)
        try:
            parse_counted(body.content)
        except Invalid:  # The SDK would accept NaN or a lone surrogate, and fail on it later.
            body.content[:] = NO_JSON
        yield replaying(bytes(body.content), receive)
