"""The baseline for `peers.py`: the MCP SDK, served as we serve it, with an empty tool."""

import socket
from typing import Any

import mcp_types as types
import uvicorn
from mcp.server import Server


async def call_tool(*_: object) -> types.CallToolResult:
    return types.CallToolResult(content=[])


def main() -> None:
    server: Server[Any] = Server(
        "empty", on_call_tool=call_tool, get_tool_input_schema=lambda name: None
    )
    application = server.streamable_http_app(json_response=True, stateless_http=True)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        print(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", flush=True)
        uvicorn.Server(uvicorn.Config(application, log_level="error")).run([listener])


if __name__ == "__main__":
    main()
