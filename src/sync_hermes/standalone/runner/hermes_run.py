"""Runs `hermes chat -Q` through the shim, and works out how it ended."""

import json
import os
import re
import threading
import time
from pathlib import Path
from typing import Any

from .descendants import MARK, kill_marked
from .interpreter import Install, install_of
from .models import Ending, Outcome, Run, Usage
from .process import Child, started

_SPARE_SECONDS = 5  # The child kills itself this long after its limit, in case we have not.


def perform(run: Run, cancel: threading.Event | None = None) -> Outcome:
    """Blocks until the run, and all that it started, is killed. Another thread may set `cancel`."""
    outcome = None
    try:
        outcome = _perform(run, cancel)
        return outcome
    finally:
        if not (run.leaves_services and outcome and outcome.ending is Ending.ANSWERED):
            kill_marked(run.mark)


def _perform(run: Run, cancel: threading.Event | None) -> Outcome:
    cancel, until = cancel or threading.Event(), time.monotonic() + run.seconds
    install = install_of(run.hermes)
    if install is None:
        log = f"No Python was found behind {run.hermes}. Name the one that Hermes is installed in."
        return Outcome(Ending.NOT_STARTED, log=log)
    # With -P, no file beside the shim can stand in for one of Hermes's modules.
    command = (install.python, "-P", Path(__file__).with_name("shim.py"))
    listener = _Listener(run)
    try:
        with started(command, run.folder, _environment(run, install.python)) as process:
            child = Child(process, _order(run, install), listener.on_line)
            child.communicate(until, cancel)
    except OSError as error:
        return Outcome(Ending.NOT_STARTED, log=str(error))

    report, log = listener.report, child.log.decode(errors="replace")
    if cancel.is_set():
        return Outcome(Ending.CANCELLED, log=log)
    if report.get("stage") == "ended":
        status = re.search(r"(?:HTTP|Error code:) ([45]\d\d)\b", report["error"])
        return Outcome(_ending(report), report["text"], int(status[1]) if status else None, log)
    if time.monotonic() >= until:
        return Outcome(Ending.TIMED_OUT, log=log)
    stages = {"no_tools": Ending.NO_TOOLS, "started": Ending.CRASHED}
    return Outcome(stages.get(report.get("stage", ""), Ending.NOT_STARTED), log=log)


def _environment(run: Run, python: Path) -> dict[str, str]:
    return {
        "HOME": str(run.folder),
        "LANG": "C.UTF-8",
        "PYTHONUTF8": "1",
        "NO_COLOR": "1",
        **run.environment,
        "PATH": f"{python.parent}{os.pathsep}{run.environment.get('PATH', os.defpath)}",
        "HERMES_HOME": str(run.hermes_home),
        MARK: run.mark,
    }


def _order(run: Run, install: Install) -> bytes:
    arguments = [
        *("chat", "-Q", *([] if run.personal else ["--ignore-rules"])),
        *("--source=tool", f"--max-turns={run.max_turns}"),
        f"--toolsets={','.join(run.toolsets)}",
        *(f"--skills={skill}" for skill in run.skills),
        f"--query={run.prompt}",
    ]
    order = {
        "arguments": arguments,
        "source": install.source,
        "install_home": install.home,
        "seconds": max(run.seconds, 0) + _SPARE_SECONDS,
        "most_characters": run.most_characters,
        "safe_mode": run.safe_mode,
        "secret_variables": list(run.secret_variables),
        "has_gate": run.gate is not None,
    }
    return json.dumps(order, default=str).encode() + b"\n"


class _Listener:
    """Handles the shim's lines: reports of its stage or usage, and questions for the gate."""

    def __init__(self, run: Run) -> None:
        self._gate, self._on_usage = run.gate, run.on_usage
        self.report: dict[str, Any] = {}

    def on_line(self, line: bytes) -> bytes:
        try:
            said = dict(json.loads(line))
        except (TypeError, ValueError):
            return b""
        if self._gate and said.get("ask") in ("offer", "refusal", "confirms", "note"):
            return json.dumps(getattr(self._gate, said["ask"])(*said["about"])).encode() + b"\n"
        if "usage" in said:
            self._on_usage(Usage(*said["usage"]))
        else:
            self.report = said
        return b""


def _ending(report: dict[str, Any]) -> Ending:
    reason = report["reason"]
    if reason.startswith(("max_iterations_reached", "budget_exhausted")):
        return Ending.OUT_OF_TURNS
    # Hermes also reports "completed" when it assembled an answer from partial output.
    is_own_answer = not reason or (reason.startswith("text_response") and "length" not in reason)
    if not (report["completed"] and is_own_answer and report["text"].strip()):
        return Ending.MODEL_ERROR
    return Ending.TOO_LONG if report["cut"] else Ending.ANSWERED
