"""Forecasts, personal context and the snapshots of the shadow evaluation."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_INSTANT = sa.DateTime(timezone=True)


def _owned(table: str, column: str, owner: str) -> sa.ForeignKeyConstraint:
    name = f"fk_{table}_{column}"
    return sa.ForeignKeyConstraint([column], [f"{owner}.id"], name=name, ondelete="CASCADE")


def upgrade() -> None:
    op.create_table(
        "option_readings",
        sa.Column("scenario_id", _ID, nullable=False),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("vectors", sa.LargeBinary(), nullable=False),
        _owned("option_readings", "scenario_id", "scenarios"),
        sa.PrimaryKeyConstraint("scenario_id", name="pk_option_readings"),
    )
    op.create_table(
        "forecast_fits",
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("choices", sa.Integer(), nullable=False),
        sa.Column("fit", sa.JSON()),
        _owned("forecast_fits", "team_id", "teams"),
        sa.PrimaryKeyConstraint("team_id", name="pk_forecast_fits"),
    )
    op.create_table(
        "personal_contexts",
        sa.Column("id", _ID, nullable=False),
        sa.Column("person_id", _ID, nullable=False),
        sa.Column("encrypted_text", sa.Text(), nullable=False),
        sa.Column("set_at", _INSTANT, nullable=False),
        sa.Column("past", sa.Boolean(), nullable=False),
        _owned("personal_contexts", "person_id", "people"),
        sa.PrimaryKeyConstraint("id", name="pk_personal_contexts"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_personal_contexts_person_id", "personal_contexts", ["person_id"])
    op.create_table(
        "snapshots",
        sa.Column("choice_id", _ID, nullable=False),
        sa.Column("predictor", sa.Text(), nullable=False),
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("person_id", _ID, nullable=False),
        sa.Column("scenario_id", _ID, nullable=False),
        sa.Column("decided_at", _INSTANT, nullable=False),
        sa.Column("context_id", _ID),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("tally", sa.JSON(), nullable=False),
        sa.Column("clues", sa.LargeBinary(), nullable=False),
        sa.Column("block", sa.Text()),
        sa.Column("predictions", sa.JSON(), nullable=False),
        sa.Column("taken", sa.Integer()),
        _owned("snapshots", "choice_id", "choices"),
        _owned("snapshots", "context_id", "personal_contexts"),
        sa.PrimaryKeyConstraint("choice_id", "predictor", name="pk_snapshots"),
    )
    op.create_index(
        "ix_snapshots_team_id_decided_at_choice_id",
        "snapshots",
        ["team_id", "decided_at", "choice_id"],
    )
    op.create_index("ix_snapshots_person_id", "snapshots", ["person_id"])
    held = sa.text("context_id IS NOT NULL")
    op.create_index(
        "ix_snapshots_context",
        "snapshots",
        ["context_id"],
        sqlite_where=held,
        postgresql_where=held,
    )
    op.create_table(
        "replays",
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("stale_from", _INSTANT),
        sa.Column("generation", sa.Integer(), nullable=False),
        _owned("replays", "team_id", "teams"),
        sa.PrimaryKeyConstraint("team_id", name="pk_replays"),
    )
