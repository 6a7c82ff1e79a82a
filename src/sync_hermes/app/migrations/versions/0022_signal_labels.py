"""Adds the labels that a model gives to the signals in a choice's reason."""

import sqlalchemy as sa
from alembic import op

revision = "0022"
down_revision = "0021"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "signal_labels",
        sa.Column("choice_id", _ID, nullable=False),
        sa.Column("scenario_id", _ID, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("is_read", sa.Boolean(), nullable=False),
        sa.Column("proposed", sa.JSON()),
        sa.Column("confirmed", sa.JSON()),
        sa.ForeignKeyConstraint(
            ["choice_id"], ["choices.id"], name="fk_signal_labels_choice_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("choice_id", name="pk_signal_labels"),
    )
    op.create_index("ix_signal_labels_scenario_id", "signal_labels", ["scenario_id"])
