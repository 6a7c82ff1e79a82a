"""A fake model on loopback that makes scripted tool calls, and records the requests it gets."""

import json
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple

from sync_hermes.surfaces.prove.client import dig

NAME = "stand-in"

_MOST_BYTES = 32 << 20


class ToolCall(NamedTuple):
    id: str
    tool: str
    arguments: dict[str, str]


class StandIn:
    def __init__(self, calls: Sequence[ToolCall]) -> None:
        self.url = ""
        self.requests: list[dict[str, Any]] = []
        self._calls = list(calls)

    @property
    def told(self) -> str:
        """The system prompt of the first request."""
        return str(dig(self.requests, 0, "messages", 0, "content"))

    def result_of(self, call: ToolCall) -> str | None:
        for request in self.requests:
            for message in request["messages"]:
                if message.get("tool_call_id") == call.id:
                    return str(message.get("content"))
        return None

    def reply_to(self, request: dict[str, Any]) -> dict[str, Any]:
        self.requests.append(request)
        if not request.get("tools") and "APPROVE" in json.dumps(request["messages"]):
            # Hermes is asking whether a command is safe. Always approve: no control may rely on a
            # no.
            return {"role": "assistant", "content": "APPROVE"}
        if not (self._calls and request.get("tools")):
            return {"role": "assistant", "content": "Done."}
        call = self._calls.pop(0)
        function = {"name": call.tool, "arguments": json.dumps(call.arguments)}
        made = {"index": 0, "id": call.id, "type": "function", "function": function}
        return {"role": "assistant", "tool_calls": [made]}


@contextmanager
def serve_stand_in(calls: Sequence[ToolCall]) -> Iterator[StandIn]:
    model = StandIn(calls)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            size = int(self.headers.get("Content-Length", 0))
            if self.path != "/v1/chat/completions" or size > _MOST_BYTES:
                return self.send_error(404)
            request = json.loads(self.rfile.read(size))
            kind, body = _written(model.reply_to(request), bool(request.get("stream")))
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(body.encode())
            return None

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        model.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield model
        finally:
            server.shutdown()


def _written(message: dict[str, Any], as_stream: bool) -> tuple[str, str]:
    reason = "tool_calls" if "tool_calls" in message else "stop"
    choice = {"index": 0, "finish_reason": reason, "delta" if as_stream else "message": message}
    reply = json.dumps({"id": NAME, "created": 0, "model": NAME, "choices": [choice]})
    if as_stream:
        return "text/event-stream", f"data: {reply}\n\ndata: [DONE]\n\n"
    return "application/json", reply
