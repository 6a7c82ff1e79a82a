"""Approves, submits, polls and cancels a planned contract, and records each step in the ledger."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sync_hermes.api import contracts as api
from sync_hermes.api.client import Client
from sync_hermes.api.ledger.models import State
from sync_hermes.core.errors import Conflict, Invalid, NotFound, TooLarge, Unavailable
from sync_hermes.core.retrying import wait_until
from sync_hermes.hosts.delegation.link import Link, Reply
from sync_hermes.hosts.delegation.remotes import Remotes
from sync_hermes.hosts.delegation.ssh import NoReply
from sync_hermes.standalone.contracts.contract import (
    MOST_MEGABYTES,
    WRONG_PHRASE,
    Approval,
    Contract,
)
from sync_hermes.standalone.contracts.protocol import Status
from sync_hermes.standalone.contracts.receipt import Receipt

_CHANGED = "That file is not a contract as it was planned. Any change needs a new plan."
_POLL_SECONDS = (1, 1, 2, 3, 5)


class NotApproved(Conflict):
    pass


class Delegator:
    def __init__(self, ledger: Client, remotes: Remotes) -> None:
        self._ledger, self._remotes = ledger, remotes

    def approve(self, path: Path, phrase: str) -> api.HeldContract:
        contract, _ = self._planned(path)
        contract.check_is_explicit()
        if phrase != contract.phrase:
            raise Invalid(WRONG_PHRASE)
        named = {"id": contract.id, "sha256": contract.sha256}
        if contract.approval is Approval.SIGNED:
            return self._ledger.call(api.APPROVE_CONTRACT, **named)
        return self._ledger.call(api.ACCEPT_PHRASE, **named, phrase=phrase)

    def submit(self, path: Path) -> dict[str, Any]:
        """Checks the receipt before it contacts the remote. Safe to repeat."""
        contract, held = self._planned(path)
        if not held.sent_at:  # A contract that was sent may have run, so do not ask for a new plan.
            contract.check_is_explicit()
        _check_receipt(contract, held)
        link = Link(self._remotes, held.remote)
        link.remote.policy.check(contract)
        now = link.remote.named_in_a_contract
        if any(planned not in (None, now[part]) for part, planned in contract.remote.items()):
            raise Conflict(f"The remote {held.remote} has changed since that was planned.")
        link.identify()
        self._ledger.call(api.NOTE_CONTRACT, id=contract.id)
        approval = {"receipt": held.receipt, "signature": held.signature}
        try:
            reply = link.ask("submit", contract=contract.text, sha256=contract.sha256, **approval)
        except NoReply as error:
            raise Unavailable(f"{error} Submit it again: it cannot run twice.") from None
        if "refused" in reply:
            raise NotApproved(f"The worker refused it. {reply['refused']}")
        return {**self._record_status(held, reply), "repeated": reply.get("repeated") is True}

    def status(self, task_id: str, wait: float = 0) -> dict[str, Any]:
        return wait_until(
            lambda: self._record_status(*self._ask("status", task_id)),
            wait,
            is_done=lambda found: Status(found["status"]).is_final,
            pauses=_POLL_SECONDS,
        )

    def result(self, task_id: str) -> tuple[api.HeldContract, Reply]:
        held, reply = self._ask("result", task_id)
        result = reply.get("result")
        if result and result.get("contract_sha256") != held.sha256:
            raise Conflict(f"The worker ran {task_id} with other terms than were planned here.")
        self._record_status(held, reply)
        return self._ledger.call(api.GET_CONTRACT, id=task_id), reply

    def cancel(self, task_id: str) -> dict[str, Any]:
        held, reply = self._ask("cancel", task_id)
        if "unsent" in reply and (held.sent_at or held.state != State.CANCELLED):
            self._ledger.call(api.WITHDRAW_CONTRACT, id=task_id, never_arrived=bool(held.sent_at))
        return self._record_status(
            held, {**reply, "status": Status.CANCELED} if "unsent" in reply else reply
        )

    def _planned(self, path: Path) -> tuple[Contract, api.HeldContract]:
        """Reads a contract file, which must match the registered contract byte for byte."""
        if not path.is_file():
            raise NotFound(f"There is no file {path}. Give the one that `delegate plan` wrote.")
        if path.stat().st_size > MOST_MEGABYTES << 20:
            raise TooLarge(f"{path} is over {MOST_MEGABYTES} MB. Is it the right file?")
        try:
            contract = Contract.read(path.read_bytes().decode())
        except (Invalid, UnicodeDecodeError):
            raise NotApproved(_CHANGED) from None
        try:
            held = self._ledger.call(api.GET_CONTRACT, id=contract.id)
        except NotFound as error:
            raise NotApproved(str(error)) from None
        if held.sha256 != contract.sha256:
            raise NotApproved(_CHANGED)
        return contract, held

    def _ask(self, action: str, task_id: str) -> tuple[api.HeldContract, Reply]:
        held = self._ledger.call(api.GET_CONTRACT, id=task_id)
        if held.sent_at:
            # Outside the `try`: a remote that was removed here may still have the task.
            link = Link(self._remotes, held.remote)
            try:
                return held, link.ask(action, task_id=task_id)
            except NotFound:
                if held.status:
                    raise
        if held.state == State.CANCELLED:
            return held, {"status": Status.CANCELED, "unsent": True}
        if held.state == State.NEEDS_INPUT or action == "cancel":
            return held, {"status": Status.BLOCKED_APPROVAL, "unsent": True}
        raise Conflict(f"The worker does not have {task_id}. Run `sync-hermes delegate submit`.")

    def _record_status(self, held: api.HeldContract, reply: Reply) -> dict[str, Any]:
        status, evidence = reply["status"], (reply.get("result") or {}).get("evidence") or {}
        if "unsent" not in reply and (status != held.status or evidence):
            kept = {f"evidence_{part}": evidence.get(part) for part in ("path", "sha256")}
            self._ledger.call(api.NOTE_CONTRACT, id=held.id, status=status, **kept)
        return {"task_id": held.id, "status": status}


def _check_receipt(contract: Contract, held: api.HeldContract) -> None:
    """Raises unless approved. Once sent, only the worker knows if the receipt was used in time."""
    if held.state == State.CANCELLED and not held.status:
        raise NotApproved(f"{contract.id} was withdrawn.")
    if not contract.mode.needs_approval:
        return
    is_signed = contract.approval is Approval.SIGNED
    how = "in the console" if is_signed else "by its phrase, for `sync-hermes delegate approve`"
    if not held.receipt:
        raise NotApproved(f"{contract.owner} has not approved {contract.id}. That is done {how}.")
    if Receipt.read(held.receipt).has_expired(datetime.now(UTC)) and not held.sent_at:
        raise NotApproved(f"The approval has expired. {contract.owner} can give it again {how}.")
