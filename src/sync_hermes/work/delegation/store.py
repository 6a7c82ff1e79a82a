"""Contracts in the database. Lock the ledger task before changing one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import RowMapping, Select, select, update

from sync_hermes.access.call import Call
from sync_hermes.access.tables import people
from sync_hermes.api.contracts import ContractRecord
from sync_hermes.core.errors import NotFound
from sync_hermes.core.text import shorten
from sync_hermes.standalone.contracts.receipt import Receipt
from sync_hermes.work.delegation.tables import contracts
from sync_hermes.work.ledger import store as ledger
from sync_hermes.work.ledger.tables import tasks
from sync_hermes.work.ledger.task import Task


@dataclass
class Record:
    """A contract's row, with its ledger task."""

    row: dict[str, Any]
    task: Task

    def change(self, call: Call, **values: object) -> None:
        ledger.save(call.db, self.task)
        if values:
            call.db.execute(update(contracts).filter_by(task_id=self.task.id).values(values))
            self.row.update(values)

    def shown(self) -> ContractRecord:
        row, task = self.row, self.task
        receipt = Receipt.read(row["receipt"]) if row["receipt"] else None
        review = next((e for e in task.events if e.action in ("approved", "rejected")), None)
        same = ("id", "sha256", "mode", "remote", "approval", "owner", "status", "sent_at")
        return ContractRecord.model_validate(
            {
                **{name: row[name] for name in same},
                "title": task.title,
                "requester": task.requester and task.requester.handle,
                "task": task.name,
                "state": task.state,
                "planned_at": task.created_at,
                "receipt_id": receipt and receipt.id,
                "receipt_expires_at": receipt and receipt.expires_at,
                "review": review and review.action,
                "review_note": review and review.note,
            }
        )


def visible(call: Call) -> Select[*tuple[Any, ...]]:
    """Selects the contracts that the caller requested or must approve. The operator sees all."""
    found = (
        select(contracts, people.c.handle.label("owner"))
        .join_from(contracts, tasks)
        .outerjoin(people, people.c.id == contracts.c.owner_id)
        .where(contracts.c.tenant_id == call.caller.tenant_id)
        .order_by(contracts.c.task_id.desc())
    )
    if own := call.caller.person:
        return found.where((tasks.c.requester_id == own.id) | (contracts.c.owner_id == own.id))
    return found


def find(call: Call, contract_id: str, *, lock: bool = True) -> Record:
    that = visible(call).where(contracts.c.id == contract_id)
    if not (row := call.db.execute(that).mappings().first()):
        raise NotFound(
            f"No contract '{shorten(contract_id)}' is visible to you. `sync-hermes delegate list` "
            "shows yours."
        )
    call.target.object_id = contract_id
    if not lock:
        return records_of(call, [row])[0]
    [task] = ledger.lock(call.db, [row["task_id"]])
    return Record(dict(call.db.execute(that).mappings().one()), task)


def records_of(call: Call, rows: Sequence[RowMapping]) -> list[Record]:
    found = ledger.with_history(call.db, ledger.by_ids(call.db, [row["task_id"] for row in rows]))
    return [Record(dict(row), task) for row, task in zip(rows, found, strict=True)]
