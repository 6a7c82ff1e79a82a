"""The audit log's hash chain, over the rows that are there too, and the handles of the erased."""

import sqlalchemy as sa
from alembic import op

from sync_hermes.audit import chain
from sync_hermes.core.schema import Instant

revision = "0019"
down_revision = "0018"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_AT_ONCE = 10_000


def upgrade() -> None:
    op.create_table(
        "erasures",
        sa.Column("tenant_id", _ID, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant_id"], ["tenants.id"], name="fk_erasures_tenant_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("tenant_id", "digest", name="pk_erasures"),
    )
    head = op.create_table(
        "audit_head",
        sa.Column("id", sa.Integer(), nullable=False, autoincrement=False),
        sa.Column("seq", _ID, nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_audit_head"),
    )
    op.add_column("audit_log", sa.Column("hash", sa.Text()))

    db, last, before = op.get_bind(), 0, chain.GENESIS
    log = sa.table(
        "audit_log", sa.column("seq"), sa.column("at", Instant), *map(sa.column, chain.COLUMNS)
    )
    while rows := db.execute(
        sa.select(log).where(log.c.seq > last).order_by("seq").limit(_AT_ONCE)
    ).all():
        hashes = []
        for last, at, *values in rows:
            before = chain.linked(before, last, chain.stamp(at), values)
            hashes.append({"seq": last, "hash": before})
        db.execute(sa.text("UPDATE audit_log SET hash = :hash WHERE seq = :seq"), hashes)
    if last:
        db.execute(head.insert().values(id=1, seq=last, hash=before))
