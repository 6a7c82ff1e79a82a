"""Converts A2A messages to requests, and answers and tasks to the SDK's types."""

import base64
import unicodedata
import uuid
from collections.abc import Iterator
from typing import Any

from a2a import types
from a2a.server.events import Event
from a2a.utils.errors import ContentTypeNotSupportedError, InvalidParamsError
from google.protobuf.json_format import MessageToDict, ParseDict

from sync_hermes.api.a2a_tasks import Inquiry, Json
from sync_hermes.core.text import one_line, shorten
from sync_hermes.standalone.shared.secrets.redaction import without_keys
from sync_hermes.surfaces.orchestrator.models import Answer, Request

MODES = ("text/plain", "application/json")
TRANSCRIPT_MODES = (
    *MODES,
    "text/vtt",
    "text/markdown",
    "text/csv",
    "application/x-subrip",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "application/octet-stream",
)
MAX_PARTS = 20
MAX_ID = 200

_CALL = 'A data part is {"skill": ID, "args": {...}}. The card lists the skills.'


def request_in(sent: types.SendMessageRequest) -> Request:
    message = sent.message
    _check(sent)
    kinds: dict[str | None, list[types.Part]] = {}
    for part in message.parts:
        kinds.setdefault(part.WhichOneof("content"), []).append(part)
    text = "\n".join(part.text for part in kinds.get("text", ())).strip()
    data = [_whole_numbers(MessageToDict(part.data)) for part in kinds.get("data", ())]
    calls = [one for one in data if isinstance(one, dict) and "skill" in one]
    files = [*kinds.get("raw", ()), *kinds.get("url", ())]
    if len(calls) > 1 or len(files) > 1:
        raise InvalidParamsError("Send one skill and one file in a message, at most.")
    attached = _attachment(files[0]) if files else {}
    if not calls:
        if not (text or attached):
            raise InvalidParamsError(f"The message has no text. {_CALL}")
        return Request(message.message_id, text, attached=attached)
    skill, args = calls[0]["skill"], calls[0].get("args") or {}
    is_call = calls[0].keys() <= {"skill", "args"} and isinstance(args, dict)
    if not (is_call and isinstance(skill, str) and skill):
        raise InvalidParamsError(_CALL)
    return Request(message.message_id, skill=skill, args=args, attached=attached)


def message_of(answer: Answer, context_id: str) -> types.Message:
    message = types.Message(
        message_id=str(uuid.uuid4()), context_id=context_id, role=types.Role.ROLE_AGENT
    )
    for part in answer.parts:
        if part.keys() == {"data"}:  # Three times as fast as ParseDict.
            message.parts.add().data.struct_value.update(part["data"])
        else:
            ParseDict(part, message.parts.add())
    return message


def task_of(a2a_task: Inquiry, history_length: int | None = None) -> types.Task:
    return ParseDict(a2a_task.as_a2a(history_length), types.Task())


def updates_of(a2a_task: Inquiry) -> Iterator[Event]:
    task = task_of(a2a_task, 0)
    which: Json = {"task_id": task.id, "context_id": task.context_id}
    for artifact in task.artifacts:
        yield types.TaskArtifactUpdateEvent(**which, artifact=artifact, last_chunk=True)
    yield types.TaskStatusUpdateEvent(**which, status=task.status)


def _check(sent: types.SendMessageRequest) -> None:
    """Validates the message up front, so that it is never rejected after a write for it."""
    message = sent.message
    if not (message.message_id and message.parts and message.role == types.Role.ROLE_USER):
        raise InvalidParamsError("A message needs a messageId, parts, and the role ROLE_USER.")
    if len(message.parts) > MAX_PARTS:
        raise InvalidParamsError(f"A message may have {MAX_PARTS} parts.")
    for id_ in (message.message_id, message.context_id, message.task_id):
        if len(id_) > MAX_ID or id_ != without_keys(one_line(unicodedata.normalize("NFC", id_))):
            raise InvalidParamsError(
                f"An id is one line in NFC, of {MAX_ID} characters at most, and no key."
            )
    for part in message.parts:
        if (mode := _mode(part.media_type)) and mode not in TRANSCRIPT_MODES:
            raise ContentTypeNotSupportedError(
                f"{shorten(mode)} cannot be read. Send text, JSON or a transcript's file."
            )
    accepted = {_mode(mode) for mode in sent.configuration.accepted_output_modes}
    if accepted and accepted.isdisjoint({*MODES, "text", "data", "text/*", "application/*", "*/*"}):
        raise ContentTypeNotSupportedError(f"Answers come as {' and '.join(MODES)}.")


def _mode(media_type: str) -> str:
    return media_type.partition(";")[0].strip().lower()


def _attachment(part: types.Part) -> Json:
    """Returns a file part as a capture's arguments.

    A URL is not fetched here: the service takes it as a Fathom link, or refuses it.
    """
    if part.url:
        return {"url": part.url}
    return {"file": base64.b64encode(part.raw).decode(), "name": part.filename or "transcript"}


def _whole_numbers(value: Any) -> Any:
    """Turns whole floats into ints. Protobuf has only floats, so team 7 would arrive as 7.0."""
    if isinstance(value, dict):
        return {name: _whole_numbers(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_whole_numbers(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
