"""Admits a submitted contract at most once, and starts a supervisor process for it."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from sync_hermes.core.errors import Conflict, Forbidden, Invalid
from sync_hermes.core.files import replace_file
from sync_hermes.standalone.contracts.contract import Contract
from sync_hermes.standalone.contracts.protocol import Status
from sync_hermes.standalone.runner.descendants import MARK
from sync_hermes.standalone.worker import hermes, receipts
from sync_hermes.standalone.worker.places import Places, locked, try_lock
from sync_hermes.standalone.worker.results import settled
from sync_hermes.standalone.worker.task import Task, now

MOST_UNFINISHED = 100


def submit(places: Places, envelope: dict[str, Any]) -> dict[str, Any]:
    if MARK in os.environ:
        raise Forbidden("A delegated run may not delegate. Depth is one.")
    if not isinstance(envelope.get("contract"), str):
        raise Invalid("The envelope holds no contract.")
    contract = Contract.read(envelope["contract"])
    task = Task.at(places, contract.id)
    try:
        if contract.sha256 != envelope.get("sha256"):
            raise receipts.NotApproved("The contract is not the one of that hash.")
        with locked(places.folder("locks") / "admission"):
            if not (is_repeated := task.folder.exists()):
                _admit(task, contract, envelope)
        if task.contract.sha256 != contract.sha256:
            raise receipts.NotApproved(f"{contract.id} was submitted with other terms.")
    except receipts.NotApproved as why:
        return {"status": Status.BLOCKED_APPROVAL, "refused": str(why)}
    return {"status": settled(task), "repeated": is_repeated}


def close(task: Task) -> None:
    """Marks the id as used, so that a submit still in flight cannot start a canceled task."""
    with locked(task.places.folder("locks") / "admission"):
        task.closed.touch()


def _admit(task: Task, contract: Contract, envelope: dict[str, Any]) -> None:
    """Runs every other check before it spends the receipt, and then starts the supervisor."""
    places, policy = task.places, task.places.policy
    if task.closed.exists():
        raise Conflict(f"{contract.id} has run or was canceled. Plan a new contract.")
    contract.check_is_explicit()
    policy.check(contract)
    if any(contract.remote.get(part) not in (None, it) for part, it in hermes.identity().items()):
        raise Forbidden("That contract is for another host or user.")
    hermes.launcher(policy)
    hermes.check_skills(policy, contract.skills)
    others = (Task(places, folder) for folder in task.folder.parent.glob("hdt-*"))
    if sum(not one.envelope.exists() and one.is_supervised() for one in others) >= MOST_UNFINISHED:
        raise Conflict(f"{MOST_UNFINISHED} tasks are unfinished there. Submit it when one ends.")
    receipt = None
    if contract.mode.needs_approval:
        receipt = receipts.spend(
            places, contract, envelope.get("receipt"), envelope.get("signature")
        )

    draft = Task(places, Path(tempfile.mkdtemp(dir=task.folder.parent, prefix=".")))
    admitted = {
        "at": now(),
        "receipt_id": receipt and receipt.id,
        "is_signed": bool(receipt and policy.signer),
        "mark": secrets.token_hex(16),
    }
    replace_file(draft.folder / "contract.json", contract.text, secret=True)
    replace_file(draft.folder / "admitted.json", json.dumps(admitted), secret=True)
    draft.work.mkdir()
    alive = try_lock(draft.alive)  # Locked before the task's folder becomes visible.
    assert alive is not None
    draft.folder.rename(task.folder)
    task.closed.write_text(now())
    with (task.folder / "supervisor.log").open("wb") as log:
        subprocess.Popen(
            [sys.executable, "-I", places.release / "worker", "supervise", contract.id],
            cwd=task.folder,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[alive],
            start_new_session=True,  # So that it outlives the connection.
        )
    os.close(alive)
