"""How far each Snapshot space has been imported."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "snapshot_spaces",
        sa.Column("id", _ID, nullable=False),
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("space", sa.Text(), nullable=False),
        sa.Column("since", sa.BigInteger(), nullable=False),
        sa.Column("second", sa.BigInteger(), nullable=False),
        sa.Column("skip", sa.Integer(), nullable=False),
        sa.Column("revisit", sa.BigInteger()),
        sa.Column("imported_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["team_id"], ["teams.id"], name="fk_snapshot_spaces_team_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_snapshot_spaces"),
        sa.UniqueConstraint("team_id", "space", name="uq_snapshot_spaces_team_id_space"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "seen_votes",
        sa.Column("space_id", _ID, nullable=False),
        sa.Column("vote", sa.Text(), nullable=False),
        sa.Column("created", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["space_id"], ["snapshot_spaces.id"], name="fk_seen_votes_space_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("space_id", "vote", name="pk_seen_votes"),
    )
