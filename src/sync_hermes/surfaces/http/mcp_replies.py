"""A reply of the door as a tool's result.

The reply is JSON already. Given it as objects, the SDK would copy it three times and encode it
again, which takes longer than the call. So the SDK carries a mark, and the reply takes its place.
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
_MARK = secrets.token_hex(16)  # Random, so that no caller can put it in a request's id.
_MARK_AS_SENT = b'{"%b":0}' % _MARK.encode()


class _Gist(BaseModel):
    """Some hosts give their model both the text and the structured result, and others the text
    alone. So where a reply has these fields, the text repeats only them."""

    read_id: str
    model_confidence: float
    context_block: str


def tool_result(scope: Scope, operation: Operation[Any, Any], reply: bytes) -> types.CallToolResult:
    scope[_REPLY] = reply
    gist = _Gist.model_validate_json(reply).model_dump_json() if _has_gist(operation) else None
    return types.CallToolResult(
        content=[types.TextContent(text=gist or reply.decode())], structured_content={_MARK: 0}
    )


def with_reply(scope: Scope, send: Send) -> Send:
    """The `send` for the SDK, which puts the reply where its mark is."""
    start: Message = {}

    async def sending(message: Message) -> None:
        if _REPLY not in scope:
            await send(message)
        elif message["type"] == "http.response.start":
            start.update(message)  # It waits for the length of the body, which comes in one piece.
        else:
            body = message["body"].replace(_MARK_AS_SENT, scope[_REPLY])
            MutableHeaders(scope=start)["content-length"] = str(len(body))
            await send(start)
            await send({**message, "body": body})

    return sending


@cache
def _has_gist(operation: Operation[Any, Any]) -> bool:
    return bool(operation.output.model_fields.keys() >= _Gist.model_fields.keys())
