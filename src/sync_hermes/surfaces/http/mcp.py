"""An MCP tool for each operation that the registry marks as one. Stateless, with JSON replies."""

import asyncio
from collections.abc import Collection
from contextlib import AbstractAsyncContextManager, suppress
from functools import lru_cache
from typing import Any

import mcp_types as types
from mcp import MCPError
from mcp.server import Server, ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.requests import Request as HttpRequest
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from sync_hermes import __version__
from sync_hermes.access.call import Caller
from sync_hermes.access.dispatch.dispatcher import Request
from sync_hermes.access.dispatch.read_batcher import ReadBatcher
from sync_hermes.access.permissions import may_call
from sync_hermes.api.operation import MCP_STATUS, Operation
from sync_hermes.api.registry import OPERATIONS
from sync_hermes.core.errors import Forbidden, Invalid, SyncError
from sync_hermes.core.request_bodies import NO_JSON, replaying
from sync_hermes.core.text import shorten
from sync_hermes.standalone.shared import signing
from sync_hermes.surfaces.http.addresses import Addresses
from sync_hermes.surfaces.http.credentials import credentials_from
from sync_hermes.surfaces.http.mcp_replies import tool_result, with_reply
from sync_hermes.surfaces.http.problems import log_causes, problem, refusal
from sync_hermes.surfaces.monitoring.logs import request_id

_CALLER = "sync_hermes.caller"
_BODY = "sync_hermes.body"
_UNSIGNED = (
    "Sync's tools are closed, because its plugin did not vouch for this turn. Do not guess how the "
    "user decides. The agent's owner should restart it, and run `sync-hermes doctor`."
)
_MAX_BODY = 8 << 20  # A request may hold a transcript.
# One limit for all tools, as the tool is unknown until parsed. The largest capture has 127,000.
_MAX_VALUES = 150_000


class McpEndpoint:
    """Every request, the handshake too, is authenticated before the SDK sees it."""

    def __init__(self, batcher: ReadBatcher, addresses: Addresses) -> None:
        self._batcher = batcher
        self._addresses = addresses
        self._answers_to = lru_cache(16)(addresses.answers_to)
        self._operations = {op.tool_name: op for op in OPERATIONS}
        self._tools = {op.tool_name: _tool(op) for op in OPERATIONS if op.tool}
        server: Server[Any] = Server(
            "sync",
            version=__version__,
            title="Sync Hermes",
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            get_tool_input_schema=lambda name: None,  # No argument is mirrored in a header.
        )
        server.middleware.clear()  # The SDK's only default middleware is OpenTelemetry's.
        self._sessions = StreamableHTTPSessionManager(
            server,
            json_response=True,
            stateless=True,
            max_request_body_size=_MAX_BODY,
            # `_misdirected` checks Host and Origin instead, and its error says how to fix them.
            security_settings=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        )

    def running(self) -> AbstractAsyncContextManager[None]:
        return self._sessions.run()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if refused := self._misdirected(HttpRequest(scope)) or await self._admit(scope):
            await refused(scope, receive, send)
        else:
            try:
                messages = await self._answer(scope, receive)
            except SyncError as error:
                await refusal(error)(scope, receive, send)
                return
            for message in messages:
                await send(message)

    async def _answer(self, scope: Scope, receive: Receive) -> list[Message]:
        """Runs the SDK on the body, and returns the buffered response.

        The body counts against the limits until the call ends, even if the client reads slowly or
        disconnects.
        """
        messages: list[Message] = []

        async def keep(message: Message) -> None:
            messages.append(message)

        sender = scope[_CALLER].person
        async with self._batcher.bodies.read(scope, receive, sender, _MAX_BODY) as body:
            scope[_BODY] = body
            try:
                await body.json(_MAX_VALUES)
                again = replaying(bytes(body.content), asyncio.Future)
            # Let the SDK write the error, but never let it parse an unchecked body.
            except Invalid:
                again = replaying(NO_JSON, asyncio.Future)
            await self._sessions.handle_request(scope, again, with_reply(scope, keep))
        return messages

    def _misdirected(self, request: HttpRequest) -> Response | None:
        fix = "Start the service with --public-url set to the address that clients use."
        if not self._answers_to(request.headers.get("host", "")):
            return problem(421, "misdirected", f"This service does not go by that name. {fix}")
        origin = request.headers.get("origin")
        if origin and not self._addresses.is_own_origin(origin):
            return problem(403, "forbidden", f"Pages of that origin may not call here. {fix}")
        return None

    async def _admit(self, scope: Scope) -> Response | None:
        try:
            scope[_CALLER] = await self._batcher.admit(
                credentials_from(scope, "mcp", "mcp_request")
            )
        except SyncError as error:
            return refusal(error)
        if scope["method"] != "POST":
            detail = "This MCP server is stateless: it has no stream and no session. Use POST."
            return problem(405, "method_not_allowed", detail, {"Allow": "POST"})
        return None

    async def _list_tools(
        self, context: ServerRequestContext[Any], _: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        allowed = await self._allowed(context)
        return types.ListToolsResult(tools=[self._tools[name] for name in allowed])

    async def _call_tool(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        operation = self._operations.get(params.name.replace("sync.", "sync_", 1))
        if operation is None or not operation.tool:
            tools = ", ".join(await self._allowed(context))
            message = f"There is no tool '{shorten(params.name)}'. The tools are: {tools}."
            if operation:  # An attempt at a real operation belongs in the audit log.
                with suppress(SyncError):
                    await self._run(context, Request(operation, Forbidden(message)))
            raise MCPError(types.INVALID_PARAMS, message)
        # Models send null for an argument that they mean to leave out.
        given = {name: v for name, v in (params.arguments or {}).items() if v is not None}
        if operation.unpacks and may_call(_caller(context), operation):
            await _scope(context)[_BODY].wait_to_run_alone()
        is_signed = _is_signed_if_required(
            _scope(context), params.name, given.pop(signing.ARGUMENT, "")
        )
        request = Request(operation, given if is_signed else Forbidden(_UNSIGNED))
        try:
            reply = await self._run(context, request)
        except SyncError as error:
            log_causes(error)
            said = types.TextContent(text=str(error))
            return types.CallToolResult(
                content=[said], is_error=True, _meta={MCP_STATUS: error.status}
            )
        return tool_result(_scope(context), operation, reply)

    async def _run(self, context: ServerRequestContext[Any], request: Request) -> bytes:
        return await self._batcher.run(_caller(context), request._replace(id=request_id.get()))

    async def _allowed(self, context: ServerRequestContext[Any]) -> Collection[str]:
        tools = [self._operations[name] for name in self._tools]
        return [one.tool_name for one in await self._batcher.offered(_caller(context), tools)]


def _is_signed_if_required(scope: Scope, tool: str, signature: object) -> bool:
    """Whether the call is signed, where the plugin's header says that it must be."""
    if signing.HEADER not in HttpRequest(scope).headers:
        return True
    return signing.is_signed(credentials_from(scope, "mcp", tool).key, tool, signature)


def _scope(context: ServerRequestContext[Any]) -> Scope:
    assert context.request, "only HTTP is served"
    scope: Scope = context.request.scope
    return scope


def _caller(context: ServerRequestContext[Any]) -> Caller:
    caller: Caller = _scope(context)[_CALLER]
    return caller


def _tool(operation: Operation[Any, Any]) -> types.Tool:
    arguments = operation.input.model_json_schema()
    arguments["properties"].pop("person", None)  # Only the operator names a person.
    return types.Tool(
        name=operation.tool_name,
        description=operation.summary,
        input_schema=arguments,
        output_schema=operation.output.model_json_schema(mode="serialization"),
        annotations=types.ToolAnnotations(
            read_only_hint=not operation.writes, open_world_hint=False
        ),
    )
