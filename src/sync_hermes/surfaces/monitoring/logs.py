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

from sync_hermes.standalone.shared.secrets.redaction import redact

# The id of the request that is being answered.
request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

_OURS = "sync_hermes"
_log = logging.getLogger(_OURS)


def log_as_json(level: str) -> None:
    """Sends the process's logging to JSON lines, with warnings and uncaught errors in threads."""
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    _log.setLevel(level.upper())
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # Otherwise a record that fails to format is printed raw.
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
    if record.name.startswith("uvicorn"):  # uvicorn puts a caller's data only in the arguments.
        return str(record.msg).partition("\n")[0]
    # Other libraries may quote a caller's input in their messages.
    return f"Logged at {record.pathname}:{record.lineno}. Its words are withheld."


def _chain(error: BaseException, seen: set[int]) -> Iterator[dict[str, Any]]:
    """Yields an error's and its causes' types and stacks, but no message, which may be private."""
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
