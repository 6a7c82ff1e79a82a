"""A loopback MCP server for one run. Hermes gets a token for it, and never a Sync key."""

import asyncio
import io
import json
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from http import HTTPStatus
from http.client import HTTPException, parse_headers
from typing import Any

from sync_hermes import __version__
from sync_hermes.surfaces.orchestrator.reasoning.tools import Tools

_REVISIONS = ("2025-03-26", "2025-06-18", "2025-11-25")
_MOST_BYTES = 1 << 16
_READ_SECONDS = 10


class Relay:
    """Uses plain asyncio, since it runs for seconds inside a server that handles signals itself."""

    def __init__(self, tools: Tools) -> None:
        self.token = secrets.token_urlsafe(32)
        self._tools = tools
        self._exchanges: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[str]:
        """Yields the server's URL. On exit it stops forwarding, and cancels calls in flight."""
        server = await asyncio.start_server(self._accept, "127.0.0.1", 0, limit=_MOST_BYTES)
        try:
            yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/relay"
        finally:
            server.close()
            self.token = secrets.token_urlsafe(32)
            for exchange in self._exchanges:
                exchange.cancel()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        exchange = asyncio.create_task(self._exchange(reader, writer))
        self._exchanges.add(exchange)
        exchange.add_done_callback(self._exchanges.discard)
        exchange.add_done_callback(lambda _: writer.close())

    async def _exchange(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, EOFError):  # The client left, or was too slow.
            async with asyncio.timeout(_READ_SECONDS):
                request = await self._read(reader)
            if isinstance(request, HTTPStatus):
                status, body = request, b""
            elif "id" not in request:
                status, body = HTTPStatus.ACCEPTED, b""
            else:
                reply = {"jsonrpc": "2.0", "id": request["id"], **await self._reply_to(request)}
                status, body = HTTPStatus.OK, json.dumps(reply).encode()
            head = (
                f"HTTP/1.1 {status.value} {status.phrase}\r\nContent-Type: application/json\r\n"
                f"Content-Length: {len(body)}\r\nConnection: close\r\n\r\n"
            )
            writer.write(head.encode() + body)
            await writer.drain()

    async def _read(self, reader: asyncio.StreamReader) -> dict[str, Any] | HTTPStatus:
        try:
            line, _, rest = (await reader.readuntil(b"\r\n\r\n")).partition(b"\r\n")
            headers = parse_headers(io.BytesIO(rest))
            length = int(headers.get("Content-Length", 0))
            if length > _MOST_BYTES:
                return HTTPStatus.REQUEST_ENTITY_TOO_LARGE
            body = await reader.readexactly(length)
            bearer = str(headers.get("Authorization")).encode(errors="replace")
            if not secrets.compare_digest(bearer, f"Bearer {self.token}".encode()):
                return HTTPStatus.UNAUTHORIZED
            if not line.startswith(b"POST "):
                return HTTPStatus.METHOD_NOT_ALLOWED
            request = json.loads(body)
        except (ValueError, RecursionError, HTTPException, asyncio.LimitOverrunError):
            return HTTPStatus.BAD_REQUEST
        return request if isinstance(request, dict) else HTTPStatus.BAD_REQUEST

    async def _reply_to(self, request: dict[str, Any]) -> dict[str, Any]:
        params = _object(request.get("params"))
        result: dict[str, Any]
        match request.get("method"):
            case "initialize":
                asked = params.get("protocolVersion")
                result = {
                    "protocolVersion": asked if asked in _REVISIONS else _REVISIONS[-1],
                    "capabilities": {"tools": {}},
                    "serverInfo": {"name": "sync", "version": __version__},
                }
            case "ping":
                result = {}
            case "tools/list":
                result = {"tools": self._tools.listing()}
            case "tools/call":
                name, arguments = str(params.get("name")), _object(params.get("arguments"))
                text = await self._tools.call(name, arguments)
                result = {"content": [{"type": "text", "text": text}], "isError": False}
            case _:
                return {"error": {"code": -32601, "message": "This server has tools only."}}
        return {"result": result}


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
