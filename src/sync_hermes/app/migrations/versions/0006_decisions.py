"""Meetings, their captures, and the decision log."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_INSTANT = sa.DateTime(timezone=True)


def _refers(table: str, column: str, to: str, ondelete: str) -> sa.ForeignKeyConstraint:
    name = f"fk_{table}_{column}"
    return sa.ForeignKeyConstraint([column], [f"{to}.id"], name=name, ondelete=ondelete)


def upgrade() -> None:
    op.create_table(
        "meetings",
        sa.Column("id", _ID, nullable=False),
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("held_on", sa.Date(), nullable=False),
        sa.Column("captured_at", _INSTANT, nullable=False),
        sa.Column("encrypted_transcript", sa.Text()),
        _refers("meetings", "team_id", "teams", "CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_meetings"),
        sa.UniqueConstraint("team_id", "digest", name="uq_meetings_team_id_digest"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "captures",
        sa.Column("id", _ID, nullable=False),
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("requester_id", _ID),
        sa.Column("encrypted_work", sa.Text()),
        sa.Column("steps", sa.Integer(), nullable=False),
        sa.Column("report", sa.JSON(), nullable=False),
        sa.Column("error", sa.Text()),
        sa.Column("given_up", sa.Boolean(), nullable=False),
        sa.Column("created_at", _INSTANT, nullable=False),
        sa.Column("started_at", _INSTANT, nullable=False),
        _refers("captures", "team_id", "teams", "CASCADE"),
        _refers("captures", "requester_id", "people", "SET NULL"),
        sa.PrimaryKeyConstraint("id", name="pk_captures"),
        sa.UniqueConstraint("team_id", "source", name="uq_captures_team_id_source"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "decision_log",
        sa.Column("id", _ID, nullable=False),
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("meeting_id", _ID),
        sa.Column("standing", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("rationale", sa.Text(), nullable=False),
        sa.Column("alternatives", sa.JSON(), nullable=False),
        sa.Column("due_on", sa.Date()),
        sa.Column("category", sa.Text()),
        sa.Column("decided_on", sa.Date(), nullable=False),
        sa.Column("route", sa.Text()),
        sa.Column("quote", sa.Text()),
        sa.Column("lines", sa.JSON(), nullable=False),
        sa.Column("confidence", sa.Float()),
        sa.Column("doubt", sa.Text()),
        sa.Column("superseded_by", _ID),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        _refers("decision_log", "team_id", "teams", "CASCADE"),
        _refers("decision_log", "meeting_id", "meetings", "SET NULL"),
        _refers("decision_log", "superseded_by", "decision_log", "SET NULL"),
        sa.PrimaryKeyConstraint("id", name="pk_decision_log"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_decision_log_meeting_id", "decision_log", ["meeting_id"])
    op.create_index("ix_decision_log_team_id_decided_on", "decision_log", ["team_id", "decided_on"])
    op.create_table(
        "decision_participants",
        sa.Column("decision_id", _ID, nullable=False),
        sa.Column("part", sa.Text(), nullable=False),
        sa.Column("folded", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("person_id", _ID),
        _refers("decision_participants", "decision_id", "decision_log", "CASCADE"),
        _refers("decision_participants", "person_id", "people", "SET NULL"),
        sa.PrimaryKeyConstraint("decision_id", "part", "folded", name="pk_decision_participants"),
    )
    op.create_index("ix_decision_participants_person_id", "decision_participants", ["person_id"])
    op.create_table(
        "decision_revisions",
        sa.Column("id", _ID, nullable=False),
        sa.Column("decision_id", _ID, nullable=False),
        sa.Column("at", _INSTANT, nullable=False),
        sa.Column("by_id", _ID),
        sa.Column("before", sa.JSON(), nullable=False),
        _refers("decision_revisions", "decision_id", "decision_log", "CASCADE"),
        _refers("decision_revisions", "by_id", "people", "SET NULL"),
        sa.PrimaryKeyConstraint("id", name="pk_decision_revisions"),
    )
    op.create_index("ix_decision_revisions_decision_id", "decision_revisions", ["decision_id"])
    op.create_table(
        "decision_outcomes",
        sa.Column("id", _ID, nullable=False),
        sa.Column("decision_id", _ID, nullable=False),
        sa.Column("at", _INSTANT, nullable=False),
        sa.Column("by_id", _ID),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        _refers("decision_outcomes", "decision_id", "decision_log", "CASCADE"),
        _refers("decision_outcomes", "by_id", "people", "SET NULL"),
        sa.PrimaryKeyConstraint("id", name="pk_decision_outcomes"),
    )
    op.create_index("ix_decision_outcomes_decision_id", "decision_outcomes", ["decision_id"])
    op.create_table(
        "speakers",
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("folded", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("address", sa.Text()),
        sa.Column("person_id", _ID),
        sa.Column("settled", sa.Boolean(), nullable=False),
        _refers("speakers", "team_id", "teams", "CASCADE"),
        _refers("speakers", "person_id", "people", "SET NULL"),
        sa.PrimaryKeyConstraint("team_id", "folded", name="pk_speakers"),
    )
    op.create_table(
        "meeting_settings",
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("keep_days", sa.Integer(), nullable=False),
        _refers("meeting_settings", "team_id", "teams", "CASCADE"),
        sa.PrimaryKeyConstraint("team_id", name="pk_meeting_settings"),
    )
    op.create_table(
        "fathom_connections",
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("hook", sa.Text(), nullable=False),
        sa.Column("encrypted_key", sa.Text(), nullable=False),
        sa.Column("encrypted_secret", sa.Text()),
        _refers("fathom_connections", "team_id", "teams", "CASCADE"),
        sa.PrimaryKeyConstraint("team_id", name="pk_fathom_connections"),
        sa.UniqueConstraint("hook", name="uq_fathom_connections_hook"),
    )
