"""A submitted form, read within a limit, and its fields as an operation's arguments."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, get_args, get_origin

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import Message

from sync_hermes.api.fields import Input
from sync_hermes.core.errors import Invalid, TooLarge
from sync_hermes.surfaces.http.rest import body_of

MAX_BODY = 1 << 20  # Of a form that takes no file.

_MOST_FIELDS = 100


class Upload(NamedTuple):
    name: str
    content: bytes


@dataclass
class Form:
    fields: dict[str, str] = field(default_factory=dict)
    file: Upload | None = None

    def arguments(self, model: type[Input]) -> dict[str, Any]:
        """A blank field is not given, except that a list, one item a line, is then empty."""
        given: dict[str, Any] = {}
        for name, text in self.fields.items():
            if declared := model.model_fields.get(name):
                lines = [line for line in text.split("\n") if line.strip()]
                if _is_a_list(declared.annotation):
                    given[name] = lines
                elif lines:
                    given[name] = text
        return given


async def form_of(request: Request, most: int) -> Form:
    try:
        body = await body_of(request, most)
    except TooLarge:
        raise TooLarge(
            f"This form takes up to {most >> 20} MB. For a larger file, use the command line."
        ) from None

    async def receive() -> Message:
        return {"type": "http.request", "body": body}

    form = Form()
    limits = {"max_files": 1, "max_fields": _MOST_FIELDS, "max_part_size": most}
    try:
        async with Request(request.scope, receive).form(**limits) as parts:
            for name, value in parts.items():
                if not isinstance(value, UploadFile):
                    form.fields[name] = value.replace("\r\n", "\n")
                elif value.filename:
                    form.file = Upload(value.filename, await value.read())
    except (HTTPException, ValueError, LookupError):
        raise Invalid("The form could not be read. Go back, and send it again.") from None
    return form


def _is_a_list(annotation: object) -> bool:
    is_one = get_origin(annotation) in (list, tuple, frozenset)
    return is_one or any(map(_is_a_list, get_args(annotation)))
