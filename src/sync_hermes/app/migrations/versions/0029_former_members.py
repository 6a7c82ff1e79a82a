"""Remembers who left each team, so that an import does not put them back in it."""

import sqlalchemy as sa
from alembic import op

revision = "0029"
down_revision = "0028"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def _owned_by(column: str, to: str) -> sa.ForeignKeyConstraint:
    name = f"fk_former_members_{column}"
    return sa.ForeignKeyConstraint([column], [f"{to}.id"], name=name, ondelete="CASCADE")


def upgrade() -> None:
    op.create_table(
        "former_members",
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("person_id", _ID, nullable=False),
        _owned_by("team_id", "teams"),
        _owned_by("person_id", "people"),
        sa.PrimaryKeyConstraint("team_id", "person_id", name="pk_former_members"),
    )
    op.create_index("ix_former_members_person_id", "former_members", ["person_id"])
    # Recording makes a person a member, so whoever has rows in a team and is none has left it.
    op.execute(
        "INSERT INTO former_members SELECT team_id, person_id FROM ("
        " SELECT team_id, person_id FROM choices JOIN scenarios ON scenarios.id = scenario_id"
        " UNION SELECT team_id, person_id FROM pending_choices"
        " UNION SELECT team_id, person_id FROM settled_choices"
        " EXCEPT SELECT team_id, person_id FROM members"
        ") AS gone WHERE team_id NOT IN (SELECT team_id FROM private_teams)"
    )
