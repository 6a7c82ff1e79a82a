"""Tracks a contract from plan to review. Its task has no team, so no worker can claim it."""

from typing import Any

from sqlalchemy import Select, exists, insert, select

from sync_hermes.access import directory, membership
from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.tables import members
from sync_hermes.api import contracts as api
from sync_hermes.api.fields import Input, Page
from sync_hermes.api.ledger.models import Cause, EvidenceKind, NewEvidence, State, Verdict
from sync_hermes.api.ledger.waiting import WaitingItem
from sync_hermes.core.encryption import Cipher
from sync_hermes.core.errors import Conflict, Forbidden, Invalid
from sync_hermes.core.json_limits import checked_count
from sync_hermes.core.named import Named
from sync_hermes.core.quoting import quoted
from sync_hermes.core.sql import page_of
from sync_hermes.core.text import one_line, shorten
from sync_hermes.standalone.contracts.contract import (
    FREE_TERMINAL,
    WRONG_PHRASE,
    Approval,
    Contract,
    phrase_for,
)
from sync_hermes.standalone.contracts.protocol import Status
from sync_hermes.standalone.contracts.receipt import Receipt
from sync_hermes.standalone.contracts.shapes import one_of
from sync_hermes.work.delegation import store
from sync_hermes.work.delegation.signing import Signer
from sync_hermes.work.delegation.store import Record
from sync_hermes.work.delegation.tables import contracts
from sync_hermes.work.ledger import actions
from sync_hermes.work.ledger import store as ledger
from sync_hermes.work.ledger.creation import act_of
from sync_hermes.work.ledger.tables import tasks
from sync_hermes.work.ledger.task import Task

_MAX_VALUES = 100_000  # A contract is JSON inside a string, so the request body's limits miss it.
_READY = (State.BLOCKED, Cause.HELD_ELSEWHERE)
_FAILED = (State.FAILED, Cause.PERMANENT_ERROR)
# Maps a worker's status to a task's state. A completed contract still needs a review.
_STATES: dict[Status, tuple[State, Cause | None]] = {
    Status.QUEUED: (State.RUNNING, Cause.HELD_ELSEWHERE),
    Status.RUNNING: (State.RUNNING, Cause.HELD_ELSEWHERE),
    Status.COMPLETED: (State.NEEDS_REVIEW, None),
    Status.PARTIAL: (State.NEEDS_REVIEW, None),
    Status.CANCELED: (State.CANCELLED, None),
}


def handlers(cipher: Cipher) -> list[Handler]:
    own = _Contracts(cipher)
    return [
        handles(api.REGISTER_CONTRACT, own.register),
        handles(api.LIST_CONTRACTS, _list),
        handles(api.GET_CONTRACT, own.get),
        handles(api.ACCEPT_PHRASE, own.accept_phrase),
        handles(api.APPROVE_CONTRACT, own.approve),
        handles(api.WITHDRAW_CONTRACT, own.withdraw),
        handles(api.NOTE_CONTRACT, own.note),
        handles(api.REVIEW_CONTRACT, own.review),
        handles(api.GET_APPROVAL_KEY, own.get_key),
    ]


class _Contracts:
    def __init__(self, cipher: Cipher) -> None:
        self._cipher = cipher

    def register(self, call: Call, new: api.NewContract) -> api.HeldContract:
        """Computes the hash here, so that the text that is signed is the text the owner sees."""
        checked_count(new.contract.encode(errors="replace"), _MAX_VALUES)
        contract = Contract.read(new.contract)
        contract.check_is_explicit()
        directory.lock_tenant(call)
        named = {"tenant_id": call.caller.tenant_id, "id": contract.id}
        if call.db.scalar(select(contracts.c.id).filter_by(**named)):
            raise Conflict(f"{contract.id} is in the ledger already. Plan a new contract.")
        owner = _owner_of(call, contract) if contract.approval is Approval.SIGNED else None
        task = Task(
            tenant_id=call.caller.tenant_id,
            team=None,
            requester=call.caller.person,
            title=one_line(contract.title),
            description=f"{contract.id}: {contract.mode} on {contract.remote['name']}.",
            max_attempts=1,
            created_at=call.at,
            changed_at=call.at,
        )
        state, cause = (State.NEEDS_INPUT, None) if contract.mode.needs_approval else _READY
        task.put(state, "created", act_of(call), "", cause)
        ledger.insert(call.db, task)
        row = {
            "task_id": task.id,
            "sha256": contract.sha256,
            "mode": contract.mode.value,
            "remote": contract.remote["name"],
            "approval": contract.approval.value,
            "owner_id": owner and owner.id,
            "encrypted_text": owner and self._cipher.encrypt(contract.text),
        }
        call.db.execute(insert(contracts).values(named | row))
        return self.get(call, api.ContractId(id=contract.id))

    def get(self, call: Call, named: api.ContractId) -> api.HeldContract:
        return self._held(store.find(call, named.id, lock=call.locks_reads))

    def accept_phrase(self, call: Call, given: api.PhraseApproval) -> api.HeldContract:
        record = _to_approve(call, given)
        if record.row["approval"] == Approval.SIGNED:
            raise Forbidden(
                f"A phrase is not enough on {record.row['remote']}. {record.row['owner']} approves "
                "it in the console, or with a human key."
            )
        # Accept either ending: only the client has the contract's text and knows which applies.
        if given.phrase.removesuffix(FREE_TERMINAL) != phrase_for(given.id, given.sha256):
            raise Invalid(WRONG_PHRASE)
        return self._issue(call, record, Receipt.issue(given.sha256, call.at, None))

    def approve(self, call: Call, given: api.ContractApproval) -> api.HeldContract:
        record, own = _to_approve(call, given), call.caller.person
        if not own or own.id != record.row["owner_id"]:
            raise Forbidden(f"Only the owner of {record.row['remote']} can have it signed.")
        Contract.read(self._cipher.decrypt(record.row["encrypted_text"])).check_is_explicit()
        receipt = Receipt.issue(given.sha256, call.at, own.handle)
        return self._issue(call, record, receipt, Signer(call, self._cipher).sign(receipt.text))

    def withdraw(self, call: Call, named: api.ContractWithdrawal) -> api.HeldContract:
        record = store.find(call, named.id)
        if named.never_arrived and record.shown().may_have_run:
            _check_is_requester(call, record)
            record.change(call, sent_at=None)
            if record.task.state is State.CANCELLED:
                return self._held(record)
        _check_is_planned(record)
        if record.shown().may_have_run:
            raise Conflict(
                f"{named.id} was sent and may have run, so it cannot be withdrawn. Its requester "
                "can ask the worker with `sync-hermes delegate status`, or stop it with `cancel`."
            )
        record.task.put(State.CANCELLED, "cancelled", act_of(call), "It was withdrawn.", None)
        record.change(call, receipt=None, signature=None)
        return self._held(record)

    def note(self, call: Call, news: api.ContractNews) -> api.HeldContract:
        record = store.find(call, news.id)
        _check_is_requester(call, record)
        if news.status is None:
            if record.task.state is State.CANCELLED and not record.row["status"]:
                raise Conflict(f"{news.id} was withdrawn.")
            # Once it is sent, its owner cannot decline it.
            if record.task.state is State.NEEDS_INPUT:
                raise Conflict(f"{news.id} cannot be sent before it is approved.")
            record.change(call, sent_at=record.row["sent_at"] or call.at)
            return self._held(record)
        one_of(*Status)(news.status, "status")
        status, before, task = Status(news.status), record.row["status"], record.task
        # Two commands may race, so an earlier status never replaces a later one.
        if before is None or (not Status(before).is_final and status not in (before, "QUEUED")):
            state, cause = _STATES.get(status, _FAILED)
            task.put(state, "reported", act_of(call), f"The worker says {status}.", cause)
            record.change(call, status=status.value)
        if news.evidence_path and not task.evidence_of_this_attempt():
            evidence = NewEvidence(
                kind=EvidenceKind.LOG,
                uri=f"{record.row['remote']}:{news.evidence_path}",
                summary="The whole result, on the remote.",
                sha256=news.evidence_sha256,
            )
            task.note("evidence", act_of(call), evidence.summary, evidence)
            record.change(call)
        return self._held(record)

    def review(self, call: Call, review: api.ContractReview) -> api.HeldContract:
        record = store.find(call, review.id)
        if record.task.state is not State.NEEDS_REVIEW:
            raise Conflict(
                f"{review.id} does not wait for a review. Only a COMPLETED or PARTIAL result does, "
                "once `sync-hermes delegate status` or `result` has heard of it."
            )
        actions.review(record.task, act_of(call), Verdict(review.verdict), review.note, None)
        record.change(call)
        return self._held(record)

    def get_key(self, call: Call, _: Input) -> api.ApprovalKey:
        return api.ApprovalKey(public_key=Signer(call, self._cipher).public_key)

    def _issue(
        self, call: Call, record: Record, receipt: Receipt, signature: str | None = None
    ) -> api.HeldContract:
        record.task.check_room()
        record.task.put(_READY[0], "authorized", act_of(call), f"Receipt {receipt.id}.", _READY[1])
        record.change(call, receipt=receipt.text, signature=signature)
        return self._held(record)

    def _held(self, record: Record) -> api.HeldContract:
        row = record.row
        return api.HeldContract(
            **dict(record.shown()),
            contract=row["encrypted_text"] and self._cipher.decrypt(row["encrypted_text"]),
            receipt=row["receipt"],
            signature=row["signature"],
        )


def waiting(call: Call, limit: int, offset: int) -> tuple[list[WaitingItem], int]:
    rows, total = page_of(call.db, _waiting_for(call.person), limit, offset)
    items = [
        WaitingItem(
            id=row["id"],
            kind="contract",
            team="",
            since=row["created_at"],
            text=f"{quoted(row['title'], 20)} ({row['mode']} on {row['remote']}) waits for your "
            "approval, which you give in the console.",
            memory_writeback=None,
        )
        for row in rows
    ]
    return items, total


def _waiting_for(owner: Named) -> Select[*tuple[Any, ...]]:
    return (
        select(*contracts.c["id", "mode", "remote"], *tasks.c["title", "created_at"])
        .join_from(contracts, tasks)
        .where(contracts.c.owner_id == owner.id, tasks.c.state == State.NEEDS_INPUT)
        .order_by(tasks.c.id.desc())
    )


def _list(call: Call, page: Page) -> api.ContractRecords:
    rows, total = page_of(call.db, store.visible(call), page.limit, page.offset)
    shown = [record.shown() for record in store.records_of(call, rows)]
    return api.ContractRecords(contracts=shown, total=total)


def _owner_of(call: Call, contract: Contract) -> Named:
    owner, own = directory.find_person(call, contract.owner), call.caller.person
    if owner and own not in (None, owner):
        assert own
        in_common = members.c.team_id.in_(membership.teams_of(own))
        is_colleague = call.db.scalar(
            select(exists().where(in_common, members.c.person_id == owner.id))
        )
        owner = owner if is_colleague else None
    if not owner:
        raise Invalid(
            f"The remote's owner, '{shorten(contract.owner)}', is neither you nor in a team of "
            "yours. Name their handle with `sync-hermes delegate remote set --owner`."
        )
    if page_of(call.db, _waiting_for(owner), 0, 0)[1] >= api.MOST_WAITING:
        raise Conflict(f"{api.MOST_WAITING} contracts wait for {owner.handle}. Withdraw some.")
    return owner


def _to_approve(call: Call, given: api.ContractApproval) -> Record:
    record = store.find(call, given.id)
    if given.sha256 != record.row["sha256"]:
        raise Conflict(f"That is not {given.id} as it was planned. Any change needs a new plan.")
    _check_is_planned(record)
    return record


def _check_is_requester(call: Call, record: Record) -> None:
    if call.caller.person not in (None, record.task.requester):
        raise Forbidden("Only its requester hears from the worker.")


def _check_is_planned(record: Record) -> None:
    if record.row["status"] or record.task.state.is_finished:
        gone = "is with its worker already" if record.row["status"] else "was withdrawn"
        raise Conflict(f"{record.row['id']} {gone}. To have it done again, plan a new contract.")
