"""Keeps where and when a draft from a chat history was said, and how a confirmed one was edited."""

import sqlalchemy as sa
from alembic import op

revision = "0028"
down_revision = "0027"


def upgrade() -> None:
    op.add_column("drafts", sa.Column("edited_fingerprint", sa.Text()))
    op.add_column("drafts", sa.Column("source", sa.Text()))
    op.add_column("drafts", sa.Column("decided_at", sa.DateTime(timezone=True)))
    op.add_column("drafts", sa.Column("usefulness", sa.Float()))
