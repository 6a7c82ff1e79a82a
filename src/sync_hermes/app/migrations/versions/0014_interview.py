"""Answers in the interview."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "interview_answers",
        sa.Column("person_id", _ID, nullable=False),
        sa.Column("dilemma", sa.Text(), nullable=False),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("offered", sa.JSON(), nullable=False),
        sa.Column("choice", sa.Text()),
        sa.Column("taken", sa.Text()),
        sa.Column("why", sa.Text(), nullable=False),
        sa.Column("quotes", sa.JSON(), nullable=False),
        sa.Column("answered_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["person_id"], ["people.id"], name="fk_interview_answers_person_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("person_id", "dilemma", name="pk_interview_answers"),
    )
