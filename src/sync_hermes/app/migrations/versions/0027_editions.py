"""Adds editions: the published votes behind members' figures. Publishes all stored votes."""

import sqlalchemy as sa
from alembic import op

revision = "0027"
down_revision = "0026"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_INSTANT = sa.DateTime(timezone=True)


def _owned_by(table: str, column: str, to: str) -> sa.ForeignKeyConstraint:
    name = f"fk_{table}_{column}"
    return sa.ForeignKeyConstraint([column], [f"{to}.id"], name=name, ondelete="CASCADE")


def upgrade() -> None:
    op.create_table(
        "editions",
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("published_at", _INSTANT),
        sa.Column("due_since", _INSTANT),
        _owned_by("editions", "team_id", "teams"),
        sa.PrimaryKeyConstraint("team_id", name="pk_editions"),
    )
    op.create_table(
        "published_votes",
        sa.Column("scenario_id", _ID, nullable=False),
        sa.Column("person_id", _ID, nullable=False),
        sa.Column("choice_id", _ID, nullable=False),
        sa.Column("choice", sa.Text()),
        sa.Column("decided_at", _INSTANT, nullable=False),
        sa.Column("dated", sa.Boolean(), nullable=False),
        sa.Column("recorded_at", _INSTANT, nullable=False),
        sa.Column("compared", sa.Text()),
        sa.Column("batch", sa.Text()),
        _owned_by("published_votes", "scenario_id", "scenarios"),
        _owned_by("published_votes", "person_id", "people"),
        sa.PrimaryKeyConstraint("scenario_id", "person_id", name="pk_published_votes"),
    )
    op.create_index("ix_published_votes_person_id", "published_votes", ["person_id"])
    op.create_table(
        "published_scenarios",
        sa.Column("scenario_id", _ID, nullable=False),
        sa.Column("category", sa.Text()),
        sa.Column("began", _INSTANT),
        sa.Column("options", sa.JSON(), nullable=False),
        _owned_by("published_scenarios", "scenario_id", "scenarios"),
        sa.PrimaryKeyConstraint("scenario_id", name="pk_published_scenarios"),
    )
    op.create_table(
        "published_figures",
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("predictor", sa.Text(), nullable=False),
        sa.Column("edition", sa.Integer(), nullable=False),
        sa.Column("body", sa.LargeBinary(), nullable=False),
        _owned_by("published_figures", "team_id", "teams"),
        sa.PrimaryKeyConstraint("team_id", "predictor", name="pk_published_figures"),
    )

    # Private teams are skipped, since they have no colleagues to publish to.
    op.execute(
        "INSERT INTO published_votes"
        " SELECT scenario_id, person_id, choices.id, choice, decided_at, dated, recorded_at,"
        " choice,"
        " CASE WHEN ref IN (SELECT scenario FROM questions WHERE team_id = scenarios.team_id)"
        " THEN 'asked' WHEN scenario_id IN ("
        # One person recorded every choice there, and some for others.
        "  SELECT scenario_id FROM choices GROUP BY scenario_id"
        "  HAVING count(recorded_by) = count(*) AND min(recorded_by) = max(recorded_by)"
        "  AND count(CASE WHEN person_id <> recorded_by THEN 1 END) > 0)"
        " THEN 'uploaded ' || CAST(recorded_by AS TEXT) ELSE 'imported' END"
        " FROM choices JOIN scenarios ON scenarios.id = scenario_id"
        " WHERE team_id NOT IN (SELECT team_id FROM private_teams)"
    )
    op.execute(
        "INSERT INTO published_scenarios SELECT id,"
        " coalesce(category, (SELECT category FROM scenario_readings WHERE scenario_id = id)),"
        " (SELECT min(decided_at) FROM published_votes WHERE scenario_id = id AND dated),"
        " options"
        " FROM scenarios WHERE id IN (SELECT scenario_id FROM published_votes)"
    )
    op.execute(
        "INSERT INTO editions (team_id, number, published_at) SELECT team_id, 1, max(recorded_at)"
        " FROM published_votes JOIN scenarios ON scenarios.id = scenario_id GROUP BY team_id"
    )
    op.execute("DELETE FROM team_views")
