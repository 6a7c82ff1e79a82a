"""Keeps the signals that a rationale rejects, beside those that it gives weight."""

import sqlalchemy as sa
from alembic import op

revision = "0026"
down_revision = "0025"


def upgrade() -> None:
    op.add_column(
        "reasons", sa.Column("rejected", sa.Boolean(), nullable=False, server_default=sa.false())
    )
