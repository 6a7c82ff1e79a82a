"""Delegation contracts, and the key that signs their approvals."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "contracts",
        sa.Column("tenant_id", _ID, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("task_id", _ID, nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("mode", sa.Text(), nullable=False),
        sa.Column("remote", sa.Text(), nullable=False),
        sa.Column("approval", sa.Text(), nullable=False),
        sa.Column("owner_id", _ID),
        sa.Column("encrypted_text", sa.Text()),
        sa.Column("receipt", sa.Text()),
        sa.Column("signature", sa.Text()),
        sa.Column("sent_at", sa.DateTime(timezone=True)),
        sa.Column("status", sa.Text()),
        sa.ForeignKeyConstraint(
            ["tenant_id"], ["tenants.id"], name="fk_contracts_tenant_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["task_id"], ["tasks.id"], name="fk_contracts_task_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["owner_id"], ["people.id"], name="fk_contracts_owner_id", ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("tenant_id", "id", name="pk_contracts"),
    )
    op.create_index("ix_contracts_task_id", "contracts", ["task_id"])
    op.create_index("ix_contracts_owner_id", "contracts", ["owner_id"])
    op.create_table(
        "approval_keys",
        sa.Column("tenant_id", _ID, nullable=False),
        sa.Column("encrypted_key", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant_id"], ["tenants.id"], name="fk_approval_keys_tenant_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("tenant_id", name="pk_approval_keys"),
    )
