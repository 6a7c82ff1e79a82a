"""Marks snapshots whose agent may have known the choice, and drops their stored prompt."""

import sqlalchemy as sa
from alembic import op

revision = "0021"
down_revision = "0020"


def upgrade() -> None:
    op.add_column(
        "snapshots",
        sa.Column("in_hindsight", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    op.drop_column("snapshots", "block")
