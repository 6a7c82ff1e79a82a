"""Corrections of a profile, and the version of what was learned."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_INSTANT = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "disputes",
        sa.Column("person_id", _ID, nullable=False),
        sa.Column("signal", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("note", sa.Text()),
        sa.Column("made_at", _INSTANT, nullable=False),
        sa.ForeignKeyConstraint(
            ["person_id"], ["people.id"], name="fk_disputes_person_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("person_id", "signal", name="pk_disputes"),
        sa.UniqueConstraint("id", name="uq_disputes_id"),
    )
    op.create_table(
        "withdrawals",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("scenario_id", _ID, nullable=False),
        sa.Column("person_id", _ID, nullable=False),
        sa.Column("quote", sa.Text(), nullable=False),
        sa.Column("made_at", _INSTANT, nullable=False),
        sa.ForeignKeyConstraint(
            ["scenario_id", "person_id"],
            ["choices.scenario_id", "choices.person_id"],
            name="fk_withdrawals_scenario_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", "scenario_id", name="pk_withdrawals"),
    )
    op.create_index(
        "ix_withdrawals_person_id_scenario_id", "withdrawals", ["person_id", "scenario_id"]
    )
    op.create_table(
        "learned",
        sa.Column("version", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("version", name="pk_learned"),
    )
