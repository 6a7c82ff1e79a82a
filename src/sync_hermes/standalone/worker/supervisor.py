"""Supervises one task: waits for a free slot, runs it, and stores its result."""

import threading
import time
from pathlib import Path

from sync_hermes.core.errors import SyncError
from sync_hermes.core.files import replace_file
from sync_hermes.standalone.contracts.disclosure import CONTENT_FILE
from sync_hermes.standalone.contracts.modes import MODES, Mode
from sync_hermes.standalone.contracts.protocol import Status
from sync_hermes.standalone.runner import Run, perform
from sync_hermes.standalone.worker import hermes, worktree
from sync_hermes.standalone.worker.gates import ContractGate, RunContext
from sync_hermes.standalone.worker.places import try_lock
from sync_hermes.standalone.worker.prompt import prompt_for
from sync_hermes.standalone.worker.results import conclude
from sync_hermes.standalone.worker.task import Task, now
from sync_hermes.standalone.worker.verdict import Verdict, verdict_on

_LONGEST_WAIT = 3_600  # Seconds. An approval should not be acted on long after it was given.
_POLL_SECONDS = 0.1


def supervise(task: Task) -> None:
    cancel = threading.Event()
    threading.Thread(target=_watch, args=(task, cancel), daemon=True).start()
    if verdict := _wait_for_a_slot(task, cancel):
        return conclude(task, verdict)
    task.started.write_text(now())
    try:
        outcome = perform(_run_of(task), cancel)
    except SyncError as error:
        return conclude(task, Verdict(Status.BLOCKED, str(error)))
    return conclude(task, verdict_on(outcome, task.contract), outcome)


def _watch(task: Task, cancel: threading.Event) -> None:
    while not task.cancel.exists():
        time.sleep(_POLL_SECONDS)
    cancel.set()


def _wait_for_a_slot(task: Task, cancel: threading.Event) -> Verdict | None:
    """Takes a slot until this process ends. Returns a verdict if the task never got one."""
    locks, until = task.places.folder("locks"), time.monotonic() + _LONGEST_WAIT
    slots = [locks / f"place-{number}" for number in range(task.places.policy.runs_at_once)]
    while all(try_lock(slot) is None for slot in slots):
        if cancel.wait(_POLL_SECONDS):
            return Verdict(Status.CANCELED, "It was canceled before it started.")
        if time.monotonic() > until:
            return Verdict(Status.TIMED_OUT, "It never started: other tasks held every place.")
    return None


def _run_of(task: Task) -> Run:
    contract, policy = task.contract, task.places.policy
    task.log(hermes_version=hermes.version(policy))
    home, folder = hermes.path_of(policy.hermes_home), _folder_for(task)
    gate = ContractGate(RunContext(contract, folder, home, task.places.root), task.log)
    return Run(
        hermes=hermes.launcher(policy),
        hermes_home=home,
        folder=folder,
        prompt=prompt_for(contract, gate.instructions),
        toolsets=MODES[contract.mode].toolsets,
        max_turns=contract.max_turns,
        seconds=contract.seconds,
        skills=contract.skills,
        environment=hermes.environment() | {"TERMINAL_CWD": str(folder)},
        safe_mode=not contract.mode.needs_approval,
        gate=gate,
        leaves_services=contract.mode is Mode.INFRA_CHANGE,
        mark=task.admitted["mark"],
    )


def _folder_for(task: Task) -> Path:
    manifest = task.contract.manifest
    if task.contract.mode is Mode.PREPARE_PATCH:
        made = worktree.prepare(hermes.path_of(task.places.policy.workspace_root), manifest)
        task.log(worktree=str(made.folder), head=made.head)
        return made.folder
    if content := manifest.get("content"):
        replace_file(task.work / CONTENT_FILE, content, secret=True)
    return task.work
