"""Skills, their versions and proposals."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def _owned(table: str, column: str, owner: str) -> sa.ForeignKeyConstraint:
    name = f"fk_{table}_{column}"
    return sa.ForeignKeyConstraint([column], [f"{owner}.id"], name=name, ondelete="CASCADE")


def _of_a_change() -> list[sa.Column[Any]]:
    return [
        sa.Column("manifest", sa.JSON(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
    ]


def upgrade() -> None:
    op.create_table(
        "skills",
        sa.Column("id", _ID, nullable=False),
        sa.Column("person_id", _ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("folded", sa.Text(), nullable=False),
        sa.Column("category", sa.Text()),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("locked", sa.Boolean(), nullable=False),
        sa.Column("learns", sa.Boolean(), nullable=False),
        _owned("skills", "person_id", "people"),
        sa.PrimaryKeyConstraint("id", name="pk_skills"),
        sa.UniqueConstraint("person_id", "folded", name="uq_skills_person_id_folded"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "skill_versions",
        sa.Column("skill_id", _ID, nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        *_of_a_change(),
        sa.Column("restores", sa.Integer()),
        sa.Column("proposal_id", sa.Text()),
        _owned("skill_versions", "skill_id", "skills"),
        sa.PrimaryKeyConstraint("skill_id", "version", name="pk_skill_versions"),
    )
    op.create_table(
        "skill_proposals",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("skill_id", _ID, nullable=False),
        sa.Column("base_version", sa.Integer(), nullable=False),
        *_of_a_change(),
        sa.Column("verdict", sa.Text()),
        sa.Column("version", sa.Integer()),
        _owned("skill_proposals", "skill_id", "skills"),
        sa.PrimaryKeyConstraint("id", name="pk_skill_proposals"),
    )
    op.create_index("ix_skill_proposals_skill_id", "skill_proposals", ["skill_id"])
    op.create_table(
        "skill_contents",
        sa.Column("person_id", _ID, nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        _owned("skill_contents", "person_id", "people"),
        sa.PrimaryKeyConstraint("person_id", "sha256", name="pk_skill_contents"),
    )
