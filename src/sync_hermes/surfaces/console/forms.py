"""Reads a submitted form within size limits, and turns its fields into an operation's arguments."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple, get_args, get_origin
from urllib.parse import unquote_to_bytes

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import Message

from sync_hermes.api.fields import Input
from sync_hermes.core.errors import Invalid, TooLarge
from sync_hermes.core.json_limits import MAX_ITEMS
from sync_hermes.core.named import Named
from sync_hermes.core.request_bodies import BodyReader

MAX_BODY = 1 << 20  # Bytes, for a form without a file.

_MOST_FIELDS = 1_000  # The preview of an upload has one for each of its file's columns.
# Characters. Python may take four bytes for each in every copy of a non-ASCII text.
_MOST_TYPED = 8_000_000
_PART = 64 << 10
_URL_ENCODED = "application/x-www-form-urlencoded"
_WHOLE_ESCAPES = re.compile(rb"(?:%[0-9A-Fa-f]{2}|.){1,10000}+", re.DOTALL)
_LINE = re.compile(r".+")


class Upload(NamedTuple):
    name: str
    content: bytes


@dataclass
class Form:
    fields: dict[str, str] = field(default_factory=dict)
    file: Upload | None = None

    def arguments(self, model: type[Input]) -> dict[str, Any]:
        """Returns the model's fields.

        A list has one item per line, and other blanks are omitted.
        """
        given: dict[str, Any] = {}
        for name, text in self.fields.items():
            if declared := model.model_fields.get(name):
                if _is_a_list(declared.annotation):
                    lines = (line[0] for line in _LINE.finditer(text) if line[0].strip())
                    given[name] = list(islice(lines, MAX_ITEMS + 1))
                elif text.strip():
                    given[name] = text
        return given


@asynccontextmanager
async def form_of(
    bodies: BodyReader, request: Request, sender: Named | None, most: int = MAX_BODY
) -> AsyncIterator[Form]:
    """Yields the parsed form.

    Handle it inside the block, where it counts against the body limits. All senders who are not
    signed in share one allowance.
    """
    fix = "For a larger file, use the command line."
    async with bodies.read(request.scope, request.receive, sender, most, fix) as body:
        await (body.wait_to_run_alone() if most > MAX_BODY else body.wait_for_slot())
        try:
            if request.headers.get("content-type", "").lower().startswith(_URL_ENCODED):
                form = await asyncio.to_thread(_url_encoded, body.content)
            else:
                form = await _multipart(request, body.content)
        except (HTTPException, ValueError, LookupError):
            raise Invalid("The form could not be read. Go back, and send it again.") from None
        body.content.clear()
        if any(len(text) > _MOST_TYPED and not text.isascii() for text in form.fields.values()):
            raise TooLarge(f"A text may have {_MOST_TYPED:,} characters here. Give it as a file.")
        form.fields = {name: text.replace("\r\n", "\n") for name, text in form.fields.items()}
        yield form


async def _multipart(request: Request, content: bytearray) -> Form:
    starts = iter(range(0, len(content), _PART))

    async def receive() -> Message:
        await asyncio.sleep(0)  # The parser is slow on some bodies, so let other requests run.
        start = next(starts, len(content))
        part = bytes(content[start : start + _PART])
        return {"type": "http.request", "body": part, "more_body": bool(part)}

    form = Form()
    limits = {"max_files": 1, "max_fields": _MOST_FIELDS, "max_part_size": len(content)}
    async with Request(request.scope, receive).form(**limits) as parts:
        for name, value in parts.items():
            if not isinstance(value, UploadFile):
                form.fields[name] = value
            elif value.filename:
                form.file = Upload(value.filename, await value.read())
    return form


def _url_encoded(content: bytearray) -> Form:
    """Decodes in pieces.

    Starlette decodes each field whole, which takes up to 70 times its size.
    """
    if content.count(b"&") >= _MOST_FIELDS:
        raise ValueError("too many fields")
    pairs = (pair.partition(b"=") for pair in content.split(b"&") if pair)
    return Form({_unquoted(name): _unquoted(value) for name, _, value in pairs})


def _unquoted(quoted: bytearray) -> str:
    parts = (found[0] for found in _WHOLE_ESCAPES.finditer(quoted.replace(b"+", b" ")))
    return b"".join(unquote_to_bytes(bytes(part)) for part in parts).decode(errors="replace")


def _is_a_list(annotation: object) -> bool:
    is_one = get_origin(annotation) in (list, tuple, frozenset)
    return is_one or any(map(_is_a_list, get_args(annotation)))
