"""Filing drafts, and showing those that wait."""

from datetime import timedelta
from typing import Any

from sqlalchemy import Select, delete, select

from sync_hermes.access.call import Call
from sync_hermes.access.directory import lock_tenant
from sync_hermes.access.tables import people
from sync_hermes.api import drafts as api
from sync_hermes.api.ledger.waiting import WaitingItem
from sync_hermes.core.errors import Conflict
from sync_hermes.core.paging import page_of
from sync_hermes.core.quoting import quoted
from sync_hermes.core.sql import upsert
from sync_hermes.drafts import duplicates
from sync_hermes.drafts.tables import drafts

PENDING = "pending"
SHOWN = drafts.c[tuple(api.Draft.model_fields)]

_HOW = "in the console, or with `sync-hermes draft list`"


def file_draft(call: Call, new: api.NewDraft) -> api.Filed:
    lock_tenant(call)
    delete_expired(call)
    pending = [api.Draft(**row) for row in call.db.execute(_pending(call)).mappings()]
    same = select(drafts.c.id, drafts.c.state).filter_by(
        person_id=call.person.id, fingerprint=duplicates.fingerprint(new)
    )
    if settled := call.db.execute(same.where(drafts.c.state != PENDING)).first():
        call.target.object_id = settled.id
        summary = f"The user has {settled.state} this already. Nothing was filed."
        return api.Filed(id=settled.id, state=settled.state, merged=True, summary=summary)

    old = next((one for one in pending if duplicates.repeats(new, one)), None)
    if not old and len(pending) >= api.MOST_PENDING:
        raise Conflict(
            f"{api.MOST_PENDING} drafts wait already. File no more until the user has confirmed "
            f"or discarded some, {_HOW}."
        )
    call.target.object_id = id_ = old.id if old else call.id
    content = duplicates.merged(new, old) if old else new
    said = {**content.model_dump(), "options": list(content.options or ())}
    if not (old and said == old.model_dump(include=set(said))):
        row = {
            "id": id_,
            "person_id": call.person.id,
            "state": PENDING,
            "fingerprint": duplicates.fingerprint(content),
            "revision": old.revision + 1 if old else 1,
            "filed_at": call.at,
            "expires_at": call.at + timedelta(days=api.KEPT_DAYS),
        }
        upsert(call.db, drafts, ["id"], [row | said])
    summary = f"It counts once the user confirms it, {_HOW}."
    return api.Filed(id=id_, state="pending", merged=bool(old), summary=summary)


def list_drafts(call: Call, query: api.DraftQuery) -> api.Drafts:
    rows, total = page_of(call.db, _pending(call), query.limit, query.offset)
    return api.Drafts(drafts=[api.Draft(**row) for row in rows], total=total)


def waiting(call: Call, limit: int, offset: int) -> tuple[list[WaitingItem], int]:
    rows, total = page_of(call.db, _pending(call), limit, offset)
    items = [
        WaitingItem(
            id=row["id"],
            kind="draft",
            team="",
            since=row["filed_at"],
            text=f"A draft of your choice on {quoted(row['question'], 20)} waits to be confirmed. "
            "`sync-hermes draft list` shows it.",
            memory_writeback=None,
        )
        for row in rows
    ]
    return items, total


def delete_expired(call: Call) -> None:
    """The whole tenant's, since their person may never come back to them."""
    in_tenant = select(people.c.id).filter_by(tenant_id=call.caller.tenant_id)
    expired = delete(drafts).where(drafts.c.expires_at <= call.at)
    call.db.execute(expired.where(drafts.c.person_id.in_(in_tenant)))


def _pending(call: Call) -> Select[*tuple[Any, ...]]:
    return (
        select(*SHOWN)
        .filter_by(person_id=call.person.id, state=PENDING)
        .where(drafts.c.expires_at > call.at)
        .order_by(drafts.c.filed_at.desc(), drafts.c.id)
    )
