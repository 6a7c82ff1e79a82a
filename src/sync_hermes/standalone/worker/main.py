"""The worker's entry point. It takes requests on stdin, so it can be an SSH forced command."""

import hashlib
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sync_hermes.core.errors import Conflict, Invalid, SyncError, TooLarge
from sync_hermes.standalone.contracts.contract import MOST_MEGABYTES
from sync_hermes.standalone.contracts.protocol import PROTOCOL, REPLY
from sync_hermes.standalone.contracts.shapes import read_json
from sync_hermes.standalone.worker import admission, doctor, hermes
from sync_hermes.standalone.worker.places import Places
from sync_hermes.standalone.worker.results import settled
from sync_hermes.standalone.worker.supervisor import supervise
from sync_hermes.standalone.worker.task import Task

Envelope = dict[str, Any]

_MOST_BYTES = 2 * MOST_MEGABYTES << 20
_CANCEL_SECONDS = 30


def main(release: Path) -> None:
    places = Places(release)
    if sys.argv[1:2] == ["supervise"]:
        return supervise(Task.find(places, sys.argv[2]))
    try:
        reply = _answer(places, _envelope())
    except (SyncError, OSError) as error:
        reply = {"error": str(error), "error_status": getattr(error, "status", 500)}
    return print(REPLY + json.dumps({**reply, **hermes.identity(), "release": release.name}))


def _envelope() -> Envelope:
    if len(sent := sys.stdin.buffer.read(_MOST_BYTES + 1)) > _MOST_BYTES:
        raise TooLarge(f"The envelope is over {_MOST_BYTES >> 20} MB.")
    envelope = read_json(sent.decode(errors="replace"), "The envelope")
    if not isinstance(envelope, dict) or envelope.get("protocol") != PROTOCOL:
        raise Invalid(f"This worker speaks protocol {PROTOCOL}. Run `delegate install-remote`.")
    return envelope


def _answer(places: Places, envelope: Envelope) -> Envelope:
    action = str(envelope.get("action"))
    if action == "identify":
        return {}
    if envelope.get("expect") != hermes.identity():
        raise Conflict("This is not the host and user that were expected. Nothing was done.")
    if action not in _ACTIONS:
        raise Invalid("This worker knows no such action.")
    return _ACTIONS[action](places, envelope)


def _status(places: Places, envelope: Envelope) -> Envelope:
    return {"status": settled(Task.find(places, envelope.get("task_id")))}


def _result(places: Places, envelope: Envelope) -> Envelope:
    task = Task.find(places, envelope.get("task_id"))
    if not (status := settled(task)).is_final:
        return {"status": status}
    result = json.loads(task.envelope.read_bytes())
    kept = Path(result["evidence"]["path"])
    found = kept.is_file() and hashlib.sha256(kept.read_bytes()).hexdigest()
    result["evidence"]["is_intact"] = found == result["evidence"]["sha256"]
    return {"status": status, "result": result}


def _cancel(places: Places, envelope: Envelope) -> Envelope:
    """Cancels through a file that the supervisor watches. A signal could hit a reused pid."""
    admission.close(Task.at(places, envelope.get("task_id")))
    task, until = Task.find(places, envelope.get("task_id")), time.monotonic() + _CANCEL_SECONDS
    task.cancel.touch()
    while not (status := settled(task)).is_final and time.monotonic() < until:
        time.sleep(0.05)
    return {"status": status}


_ACTIONS: dict[str, Callable[[Places, Envelope], Envelope]] = {
    "doctor": doctor.examine,
    "submit": admission.submit,
    "status": _status,
    "result": _result,
    "cancel": _cancel,
}
