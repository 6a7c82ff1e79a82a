"""Questions that are put to a team, and their sealed answers."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_INSTANT = sa.DateTime(timezone=True)


def _refers(table: str, column: str, to: str, on_delete: str) -> sa.ForeignKeyConstraint:
    name = f"fk_{table}_{column}"
    return sa.ForeignKeyConstraint([column], [f"{to}.id"], name=name, ondelete=on_delete)


def upgrade() -> None:
    op.create_table(
        "questions",
        sa.Column("id", _ID, nullable=False),
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("asker_id", _ID),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("context", sa.Text(), nullable=False),
        sa.Column("category", sa.Text()),
        sa.Column("stage", sa.Text(), nullable=False),
        sa.Column("asked_at", _INSTANT, nullable=False),
        sa.Column("revealed_at", _INSTANT),
        sa.Column("scenario", sa.Text()),
        sa.Column("decision_id", _ID),
        _refers("questions", "team_id", "teams", "CASCADE"),
        _refers("questions", "asker_id", "people", "SET NULL"),
        _refers("questions", "decision_id", "decision_log", "SET NULL"),
        sa.PrimaryKeyConstraint("id", name="pk_questions"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_questions_team_id", "questions", ["team_id"])
    op.create_table(
        "sealed_answers",
        sa.Column("question_id", _ID, nullable=False),
        sa.Column("person_id", _ID, nullable=False),
        sa.Column("choice", sa.Text(), nullable=False),
        sa.Column("rationale", sa.Text(), nullable=False),
        _refers("sealed_answers", "question_id", "questions", "CASCADE"),
        _refers("sealed_answers", "person_id", "people", "CASCADE"),
        sa.PrimaryKeyConstraint("question_id", "person_id", name="pk_sealed_answers"),
    )
    op.create_index("ix_sealed_answers_person_id", "sealed_answers", ["person_id"])
