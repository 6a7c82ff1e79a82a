"""Team views, read grants, opting out, and delegation preferences."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_INSTANT = sa.DateTime(timezone=True)


def _owned(table: str, column: str, owner: str) -> sa.ForeignKeyConstraint:
    name = f"fk_{table}_{column}"
    return sa.ForeignKeyConstraint([column], [f"{owner}.id"], name=name, ondelete="CASCADE")


def upgrade() -> None:
    for table, flag in (("people", "opted_out"), ("teams", "views_closed")):
        op.add_column(
            table, sa.Column(flag, sa.Boolean(), nullable=False, server_default=sa.false())
        )
    op.add_column("teams", sa.Column("revision", _ID, nullable=False, server_default="0"))
    op.create_table(
        "grants",
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("person_id", _ID, nullable=False),
        sa.Column("granted_at", _INSTANT, nullable=False),
        sa.Column("expires_at", _INSTANT),
        _owned("grants", "team_id", "teams"),
        _owned("grants", "person_id", "people"),
        sa.PrimaryKeyConstraint("team_id", "person_id", name="pk_grants"),
    )
    op.create_index("ix_grants_person_id", "grants", ["person_id"])
    op.create_table(
        "team_views",
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("revision", _ID, nullable=False),
        sa.Column("body", sa.LargeBinary(), nullable=False),
        _owned("team_views", "team_id", "teams"),
        sa.PrimaryKeyConstraint("team_id", "name", name="pk_team_views"),
    )
    preferences = "delegation_preferences"
    op.create_table(
        preferences,
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("person_id", _ID, nullable=False),
        sa.Column("folded", sa.Text(), nullable=False),
        sa.Column("delegate_id", _ID, nullable=False),
        sa.Column("category", sa.Text()),
        sa.Column("rank", sa.Integer(), nullable=False),
        _owned(preferences, "team_id", "teams"),
        _owned(preferences, "person_id", "people"),
        _owned(preferences, "delegate_id", "people"),
        sa.PrimaryKeyConstraint(
            "team_id", "person_id", "folded", "delegate_id", name=f"pk_{preferences}"
        ),
    )
    for column in ("person_id", "delegate_id"):
        op.create_index(f"ix_{preferences}_{column}", preferences, [column])
