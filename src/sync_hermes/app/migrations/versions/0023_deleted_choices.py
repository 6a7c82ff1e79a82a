"""Records which choices were deleted, so that no import brings them back."""

import sqlalchemy as sa
from alembic import op

revision = "0023"
down_revision = "0022"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def _owned_by(column: str, owner: str) -> sa.ForeignKeyConstraint:
    name = f"fk_deleted_choices_{column}"
    return sa.ForeignKeyConstraint([column], [f"{owner}.id"], name=name, ondelete="CASCADE")


def upgrade() -> None:
    op.create_table(
        "deleted_choices",
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("person_id", _ID, nullable=False),
        sa.Column("ref_digest", sa.Text(), nullable=False),
        sa.Column("up_to", sa.DateTime(timezone=True), nullable=False),
        _owned_by("team_id", "teams"),
        _owned_by("person_id", "people"),
        sa.PrimaryKeyConstraint("team_id", "person_id", "ref_digest", name="pk_deleted_choices"),
    )
