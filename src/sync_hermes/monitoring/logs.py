"""The log: one JSON object a line, on standard error, with nothing that a caller sent."""

import json
import logging
import sys
import threading
import traceback
from collections.abc import Iterator
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

from sync_hermes.core.redaction import redact

# Of the request that is being answered.
request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

_OURS = "sync_hermes"
_log = logging.getLogger(_OURS)


def log_as_json(level: str) -> None:
    """For the whole process, with what Python itself would print past the log."""
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    _log.setLevel(level.upper())
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # Else a line that cannot be written is printed raw.
    threading.excepthook = lambda hook: _log.error("A thread failed.", exc_info=hook.exc_value)
    sys.unraisablehook = lambda hook: _log.error("A cleanup failed.", exc_info=hook.exc_value)


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "at": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "message": redact(_message_of(record)),
        }
        if id_ := request_id.get():
            line["request_id"] = id_
        line |= getattr(record, "request", {}) if record.name == _OURS else {}
        if record.exc_info and (error := record.exc_info[1]):
            return json.dumps(line | {"errors": list(_chain(error, set()))})
        return json.dumps(line)


def _message_of(record: logging.LogRecord) -> str:
    if record.name == _OURS:
        return record.getMessage()
    if record.name.startswith("uvicorn"):  # It keeps what a caller sent to its arguments.
        return str(record.msg).partition("\n")[0]
    # Other libraries quote what they could not read.
    return f"Logged at {record.pathname}:{record.lineno}. Its words are withheld."


def _chain(error: BaseException, seen: set[int]) -> Iterator[dict[str, Any]]:
    """The error and its causes, by kind and place. A message may quote a person's words."""
    if id(error) in seen:
        return
    seen.add(id(error))
    frames = [
        f"{frame.f_code.co_filename}:{line} in {frame.f_code.co_name}"
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    yield {"type": type(error).__name__, "frames": frames}
    members = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    for other in (*members, error.__cause__ or error.__context__):
        if other is not None:
            yield from _chain(other, seen)
