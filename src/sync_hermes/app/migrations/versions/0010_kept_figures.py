"""A team's evaluation is kept, and its snapshots are counted from an index."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "kept_figures",
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("predictor", sa.Text(), nullable=False),
        sa.Column("stamp", sa.Text(), nullable=False),
        sa.Column("body", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["team_id"], ["teams.id"], name="fk_kept_figures_team_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("team_id", "predictor", name="pk_kept_figures"),
    )
    op.drop_index("ix_snapshots_team_id_decided_at_choice_id", "snapshots")
    op.create_index(
        "ix_snapshots_team_id_decided_at_choice_id_predictor",
        "snapshots",
        ["team_id", "decided_at", "choice_id", "predictor"],
    )
