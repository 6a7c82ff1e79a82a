"""Turns an operation's JSON reply into an MCP tool result, without encoding it a second time.

The SDK takes a structured result only as Python objects, which it copies three times and encodes.
Under load, that makes a profile read take half as much processor time again. So the SDK is given a
small placeholder, and the reply's bytes replace it in the response on its way out.
"""

import secrets
from functools import cache
from typing import Any

import mcp_types as types
from pydantic import BaseModel
from starlette.datastructures import MutableHeaders
from starlette.types import Message, Scope, Send

from sync_hermes.api.operation import Operation

_REPLY = "sync_hermes.reply"
_PLACEHOLDER = secrets.token_hex(16)  # Random, so that no caller can put it in a request's id.
_PLACEHOLDER_JSON = b'{"%b":0}' % _PLACEHOLDER.encode()


class _Summary(BaseModel):
    """The fields that a tool result's text repeats, for replies that have all of them.

    Some hosts give their model only the text, and others also the structured result. A short text
    serves the first without doubling the reply for the second.
    """

    read_id: str
    model_confidence: float
    context_block: str
    precedents: list[Any]


def tool_result(scope: Scope, operation: Operation[Any, Any], reply: bytes) -> types.CallToolResult:
    scope[_REPLY] = reply
    summary = (
        _Summary.model_validate_json(reply).model_dump_json() if _has_summary(operation) else None
    )
    return types.CallToolResult(
        content=[types.TextContent(text=summary or reply.decode())],
        structured_content={_PLACEHOLDER: 0},
    )


def with_reply(scope: Scope, send: Send) -> Send:
    """Wraps `send`, to replace the placeholder with the reply."""
    start: Message = {}

    async def sending(message: Message) -> None:
        if _REPLY not in scope:
            await send(message)
        elif message["type"] == "http.response.start":
            start.update(message)  # Held back until the body's new length is known.
        else:
            body = message["body"].replace(_PLACEHOLDER_JSON, scope[_REPLY])
            MutableHeaders(scope=start)["content-length"] = str(len(body))
            await send(start)
            await send({**message, "body": body})

    return sending


@cache
def _has_summary(operation: Operation[Any, Any]) -> bool:
    return bool(operation.output.model_fields.keys() >= _Summary.model_fields.keys())
