"""An MCP tool for each operation that the registry marks as one. Stateless, with JSON replies."""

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
from starlette.types import Receive, Scope, Send

from sync_hermes import __version__
from sync_hermes.access.call import Caller
from sync_hermes.api.operation import MCP_STATUS, Operation
from sync_hermes.api.registry import OPERATIONS
from sync_hermes.core.errors import Forbidden, SyncError, TooLarge
from sync_hermes.core.text import shorten
from sync_hermes.door.door import Request
from sync_hermes.door.lobby import Lobby
from sync_hermes.monitoring.logs import request_id
from sync_hermes.surfaces.http.addresses import Addresses
from sync_hermes.surfaces.http.bearer import knock_from
from sync_hermes.surfaces.http.mcp_replies import tool_result, with_reply
from sync_hermes.surfaces.http.problems import problem, refusal, tell_operator

_CALLER = "sync_hermes.caller"
_MAX_BODY = 8 << 20  # It may hold a transcript.


class McpEndpoint:
    """Every request, the handshake too, is admitted by the door before the SDK sees it."""

    def __init__(self, lobby: Lobby, addresses: Addresses) -> None:
        self._lobby = lobby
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
        server.middleware.clear()  # It holds only OpenTelemetry's.
        self._sessions = StreamableHTTPSessionManager(
            server,
            json_response=True,
            stateless=True,
            max_request_body_size=_MAX_BODY,
            # `_misdirected` checks Host and Origin in its place, and can name the fix.
            security_settings=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        )

    def running(self) -> AbstractAsyncContextManager[None]:
        return self._sessions.run()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if refused := self._misdirected(HttpRequest(scope)) or await self._admit(scope):
            await refused(scope, receive, send)
        else:
            await self._sessions.handle_request(scope, receive, with_reply(scope, send))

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
            scope[_CALLER] = await self._lobby.admit(knock_from(scope, "mcp", "mcp_request"))
        except SyncError as error:
            return refusal(error)
        if scope["method"] != "POST":
            detail = "This MCP server is stateless: it has no stream and no session. Use POST."
            return problem(405, "method_not_allowed", detail, {"Allow": "POST"})
        if int(HttpRequest(scope).headers.get("content-length", 0)) > _MAX_BODY:
            return refusal(TooLarge(f"An MCP request may be {_MAX_BODY >> 20} MB at most."))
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
        try:
            reply = await self._run(context, Request(operation, given))
        except SyncError as error:
            tell_operator(error)
            said = types.TextContent(text=str(error))
            return types.CallToolResult(
                content=[said], is_error=True, _meta={MCP_STATUS: error.status}
            )
        return tool_result(_scope(context), operation, reply)

    async def _run(self, context: ServerRequestContext[Any], request: Request) -> bytes:
        return await self._lobby.run(_caller(context), request._replace(id=request_id.get()))

    async def _allowed(self, context: ServerRequestContext[Any]) -> Collection[str]:
        tools = [self._operations[name] for name in self._tools]
        return [one.tool_name for one in await self._lobby.offered(_caller(context), tools)]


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
