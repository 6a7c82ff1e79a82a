"""Adds pending choices, and aliases and erasures that apply in one team only.

No stored choice is marked as unaccepted, so all keep counting. The audit log shows which aliases
and handles an admin created.
"""

import sqlalchemy as sa
from alembic import op

revision = "0024"
down_revision = "0023"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_INSTANT = sa.DateTime(timezone=True)

# Each merge by an admin, as the admin's id and the id of the person who was merged away.
_MERGES_BY_ADMINS = """
SELECT coalesce(successor.person_id, log.caller_id), merged.id
FROM audit_log log
JOIN former_people merged ON merged.id = log.person_id
LEFT JOIN former_people successor ON successor.id = log.caller_id
WHERE log.operation = 'merge_people' AND log.outcome = 'ok' AND log.caller_id IS NOT NULL
"""
# A handle that was freed may have been merged again, by someone else.
_IS_THAT_ALIAS = """:merged = (
  SELECT max(merged.id) FROM former_people merged
  WHERE merged.person_id = aliases.person_id AND merged.handle = aliases.handle)"""
_COPY_TO_TEAMS = f"""
INSERT INTO team_aliases (team_id, folded, handle, person_id, created_at)
SELECT theirs.team_id, aliases.folded, aliases.handle, aliases.person_id, aliases.created_at
FROM aliases
JOIN members theirs ON theirs.person_id = aliases.person_id
JOIN members run ON run.team_id = theirs.team_id
WHERE run.person_id = :admin AND run.role <> 'member' AND {_IS_THAT_ALIAS}
"""
_INVITES_BY_ADMINS = """
SELECT log.object_id, coalesce(successor.person_id, log.caller_id)
FROM audit_log log LEFT JOIN former_people successor ON successor.id = log.caller_id
WHERE log.operation = 'create_invite' AND log.outcome = 'ok' AND log.caller_id IS NOT NULL
"""
_ACCEPTED_INVITES = """
SELECT key_id, caller_id FROM audit_log
WHERE operation IN ('accept_invite', 'sign_in_by_invite') AND outcome = 'ok'
"""


def _owned_by(table: str, column: str, owner: str) -> sa.ForeignKeyConstraint:
    name = f"fk_{table}_{column}"
    return sa.ForeignKeyConstraint([column], [f"{owner}.id"], name=name, ondelete="CASCADE")


def upgrade() -> None:
    op.add_column("people", sa.Column("invited_by", _ID))
    op.add_column(
        "choices", sa.Column("unaccepted", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.create_table(
        "pending_choices",
        sa.Column("id", _ID, nullable=False),
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("person_id", _ID, nullable=False),
        sa.Column("ref", sa.Text(), nullable=False),
        sa.Column("ref_digest", sa.Text(), nullable=False),
        sa.Column("question", sa.Text()),
        sa.Column("context", sa.Text(), nullable=False),
        sa.Column("category", sa.Text()),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("choice", sa.Text(), nullable=False),
        sa.Column("first_choice", sa.Text()),
        sa.Column("rationale", sa.Text(), nullable=False),
        sa.Column("moved_by", sa.JSON(), nullable=False),
        sa.Column("decided_at", _INSTANT, nullable=False),
        sa.Column("dated", sa.Boolean(), nullable=False),
        sa.Column("recorded_at", _INSTANT, nullable=False),
        sa.Column("recorded_by", _ID, nullable=False),
        _owned_by("pending_choices", "team_id", "teams"),
        _owned_by("pending_choices", "person_id", "people"),
        sa.PrimaryKeyConstraint("id", name="pk_pending_choices"),
        sa.UniqueConstraint(
            "team_id",
            "ref_digest",
            "person_id",
            name="uq_pending_choices_team_id_ref_digest_person_id",
        ),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_pending_choices_person_id", "pending_choices", ["person_id"])
    op.create_table(
        "settled_choices",
        sa.Column("person_id", _ID, nullable=False),
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        _owned_by("settled_choices", "person_id", "people"),
        _owned_by("settled_choices", "team_id", "teams"),
        sa.PrimaryKeyConstraint("person_id", "team_id", "digest", name="pk_settled_choices"),
    )
    op.create_table(
        "team_aliases",
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("folded", sa.Text(), nullable=False),
        sa.Column("handle", sa.Text(), nullable=False),
        sa.Column("person_id", _ID, nullable=False),
        sa.Column("created_at", _INSTANT, nullable=False),
        _owned_by("team_aliases", "team_id", "teams"),
        _owned_by("team_aliases", "person_id", "people"),
        sa.PrimaryKeyConstraint("team_id", "folded", name="pk_team_aliases"),
    )
    op.create_index("ix_team_aliases_person_id", "team_aliases", ["person_id"])
    op.create_table(
        "team_erasures",
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        _owned_by("team_erasures", "team_id", "teams"),
        sa.PrimaryKeyConstraint("team_id", "digest", name="pk_team_erasures"),
    )
    _confine_names(op.get_bind())


def _confine_names(db: sa.Connection) -> None:
    for admin, merged in db.execute(sa.text(_MERGES_BY_ADMINS)).all():
        db.execute(sa.text(_COPY_TO_TEAMS), {"admin": admin, "merged": merged})
        db.execute(sa.text(f"DELETE FROM aliases WHERE {_IS_THAT_ALIAS}"), {"merged": merged})
    inviters = {row[0]: row[1] for row in db.execute(sa.text(_INVITES_BY_ADMINS))}
    mark = sa.text("UPDATE people SET invited_by = :admin WHERE id = :person")
    for invite, person in db.execute(sa.text(_ACCEPTED_INVITES)).all():
        if invite in inviters:
            db.execute(mark, {"admin": inviters[invite], "person": person})
