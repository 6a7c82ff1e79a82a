"""Service keys, A2A tasks and their push notifications."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_INSTANT = sa.DateTime(timezone=True)


def _owned(table: str, column: str, owner: str) -> sa.ForeignKeyConstraint:
    name = f"fk_{table}_{column}"
    return sa.ForeignKeyConstraint([column], [f"{owner}.id"], name=name, ondelete="CASCADE")


def upgrade() -> None:
    op.add_column("audit_log", sa.Column("service_key_id", sa.Text()))
    op.create_table(
        "orchestrators",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("tenant_id", _ID, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("created_at", _INSTANT, nullable=False),
        sa.Column("revoked_at", _INSTANT),
        _owned("orchestrators", "tenant_id", "tenants"),
        sa.PrimaryKeyConstraint("id", name="pk_orchestrators"),
        sa.UniqueConstraint("digest", name="uq_orchestrators_digest"),
    )
