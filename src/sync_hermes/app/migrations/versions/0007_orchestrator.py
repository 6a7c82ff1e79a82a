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
    op.add_column("captures", sa.Column("askers", sa.Integer(), nullable=False, server_default="1"))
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
    op.create_table(
        "inquiries",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("person_id", _ID, nullable=False),
        sa.Column("task_id", _ID, nullable=False),
        sa.Column("context_id", sa.Text(), nullable=False),
        sa.Column("capture_id", _ID),
        sa.Column("encrypted_content", sa.Text(), nullable=False),
        sa.Column("expires_at", _INSTANT, nullable=False),
        _owned("inquiries", "person_id", "people"),
        _owned("inquiries", "task_id", "tasks"),
        sa.PrimaryKeyConstraint("id", name="pk_inquiries"),
    )
    op.create_index("ix_inquiries_person_id_context_id", "inquiries", ["person_id", "context_id"])
    op.create_index("ix_inquiries_expires_at", "inquiries", ["expires_at"])
    _index_where_set("ix_inquiries_capture", "inquiries", "capture_id")
    op.create_table(
        "inquiry_teams",
        sa.Column("inquiry_id", sa.Text(), nullable=False),
        sa.Column("team_id", _ID, nullable=False),
        _owned("inquiry_teams", "inquiry_id", "inquiries"),
        sa.PrimaryKeyConstraint("inquiry_id", "team_id", name="pk_inquiry_teams"),
    )
    op.create_table(
        "pushes",
        sa.Column("number", _ID, nullable=False),
        sa.Column("inquiry_id", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("encrypted_webhook", sa.Text(), nullable=False),
        sa.Column("noticed_at", _INSTANT),
        _owned("pushes", "inquiry_id", "inquiries"),
        sa.PrimaryKeyConstraint("number", name="pk_pushes"),
        sa.UniqueConstraint("inquiry_id", "id", name="uq_pushes_inquiry_id_id"),
        sqlite_autoincrement=True,
    )
    _index_where_set("ix_pushes_watched", "pushes", "noticed_at")


def _index_where_set(name: str, table: str, column: str) -> None:
    is_set = sa.text(f"{column} IS NOT NULL")
    op.create_index(name, table, [column], sqlite_where=is_set, postgresql_where=is_set)
