"""Verifies the audit log's hash chain. Calls can go on appending to it meanwhile."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Text, cast, select

from sync_hermes.access.audit import chain
from sync_hermes.access.audit.tables import audit_head, audit_log
from sync_hermes.access.call import Call
from sync_hermes.api import audit as api
from sync_hermes.api.fields import Input
from sync_hermes.core.sql import is_sqlite, time_from_driver

_AT_ONCE = 10_000


def get_head(call: Call, _: Input) -> api.AuditHead:
    seq, hash_ = _stored_head(call)
    return api.AuditHead(head=f"{seq}:{hash_}")


def verify(call: Call, query: api.AuditCheck) -> api.AuditVerdict:
    """Recomputes the chain, and checks that it contains the stored head and the caller's head.

    The stored head is read before the rows, so that its row is certain to be among them.
    """
    own = _stored_head(call)
    heads = [(*own, "the store's own head")]
    if query.head:
        number, _, kept = query.head.partition(":")
        heads.append((int(number), kept, "the head that you kept"))
    before, last, rows, fault = chain.GENESIS, 0, 0, None
    reached = {0: before}
    for seq, at, hash_, *values in _rows(call):
        if fault is None and chain.row_hash(before, seq, _stamp_of(at), values) != hash_:
            fault = f"Row {seq} was changed or moved, or a row before it was removed."
        if any(seq == head[0] for head in heads):
            reached[seq] = hash_
        before, last, rows = hash_, seq, rows + 1
        if rows % _AT_ONCE == 0:
            call.progress("Verifying", rows, own[0])
    for seq, hash_, whose in heads:
        if fault is None and seq not in reached:
            fault = f"The log was cut off: it has no row {seq}, which is {whose}."
        elif fault is None and reached[seq] != hash_:
            fault = f"The log was rewritten: row {seq} is not {whose}."
    return api.AuditVerdict(ok=fault is None, rows=rows, head=f"{last}:{before}", fault=fault)


def _stored_head(call: Call) -> tuple[int, str]:
    row = call.db.execute(select(*audit_head.c["seq", "hash"])).first()
    return (row.seq, row.hash) if row else (0, chain.GENESIS)


def _rows(call: Call) -> Iterator[Any]:
    log = audit_log.c
    # SQLite allows any text in a time column. That must be reported as tampering, not crash us.
    at = cast(log.at, Text) if is_sqlite(call.db) else log.at
    rest = whole = select(log.seq, at, log.hash, *log[chain.COLUMNS]).order_by(log.seq)
    while rows := call.db.execute(rest.limit(_AT_ONCE)).all():
        yield from rows
        rest = whole.where(log.seq > rows[-1].seq)


def _stamp_of(at: Any) -> str:
    try:
        return chain.stamp(time_from_driver(at))
    except ValueError:
        return ""
