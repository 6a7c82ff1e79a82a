"""Adds precedents, principles with their judgments, and readings that wait for an answer."""

import sqlalchemy as sa
from alembic import op

revision = "0020"
down_revision = "0019"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_INSTANT = sa.DateTime(timezone=True)


def _owned_by(table: str, column: str, owner: str) -> sa.ForeignKeyConstraint:
    name = f"fk_{table}_{column}"
    return sa.ForeignKeyConstraint([column], [f"{owner}.id"], name=name, ondelete="CASCADE")


def upgrade() -> None:
    op.create_table(
        "reason_vectors",
        sa.Column("person_id", _ID, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        _owned_by("reason_vectors", "person_id", "people"),
        sa.PrimaryKeyConstraint("person_id", "digest", name="pk_reason_vectors"),
    )
    op.create_table(
        "history_revisions",
        sa.Column("person_id", _ID, nullable=False),
        sa.Column("revision", sa.Text(), nullable=False),
        _owned_by("history_revisions", "person_id", "people"),
        sa.PrimaryKeyConstraint("person_id", name="pk_history_revisions"),
    )
    op.create_table(
        "principles",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("person_id", _ID, nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("stated", sa.Boolean(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.Column("created_at", _INSTANT, nullable=False),
        sa.Column("confirmed_at", _INSTANT),
        sa.Column("holds_from", _INSTANT),
        sa.Column("reviewed_at", _INSTANT),
        _owned_by("principles", "person_id", "people"),
        sa.PrimaryKeyConstraint("id", name="pk_principles"),
    )
    op.create_index("ix_principles_person_id", "principles", ["person_id"])
    op.create_table(
        "judgments",
        sa.Column("principle_id", sa.Text(), nullable=False),
        sa.Column("choice_id", _ID, nullable=False),
        sa.Column("choice", sa.Text(), nullable=False),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.Column("quote", sa.Text(), nullable=False),
        sa.Column("judged_by", sa.Text(), nullable=False),
        sa.Column("judged_at", _INSTANT, nullable=False),
        _owned_by("judgments", "principle_id", "principles"),
        _owned_by("judgments", "choice_id", "choices"),
        sa.PrimaryKeyConstraint("principle_id", "choice_id", name="pk_judgments"),
    )
    op.create_index("ix_judgments_choice_id", "judgments", ["choice_id"])
    op.create_table(
        "reflected_choices",
        sa.Column("choice_id", _ID, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        _owned_by("reflected_choices", "choice_id", "choices"),
        sa.PrimaryKeyConstraint("choice_id", name="pk_reflected_choices"),
    )
    op.create_table(
        "readings",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("person_id", _ID, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("subject", sa.JSON(), nullable=False),
        sa.Column("started_at", _INSTANT, nullable=False),
        _owned_by("readings", "person_id", "people"),
        sa.PrimaryKeyConstraint("id", name="pk_readings"),
    )
    op.create_index("ix_readings_person_id", "readings", ["person_id"])
