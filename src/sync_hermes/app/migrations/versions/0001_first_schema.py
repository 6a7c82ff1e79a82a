"""People, teams, keys, the audit log, choices and profiles."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_INSTANT = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "audit_log",
        sa.Column("seq", _ID, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("at", _INSTANT, nullable=False),
        sa.Column("surface", sa.Text(), nullable=False),
        sa.Column("operation", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("tenant_id", _ID),
        sa.Column("caller_kind", sa.Text(), nullable=False),
        sa.Column("caller_id", _ID),
        sa.Column("key_id", sa.Text()),
        sa.Column("person_id", _ID),
        sa.Column("team_id", _ID),
        sa.Column("object_id", sa.Text()),
        sa.PrimaryKeyConstraint("seq", name="pk_audit_log"),
    )
    reads = sa.text("operation = 'get_profile'")
    op.create_index(
        "ix_audit_log_reads",
        "audit_log",
        ["id"],
        unique=True,
        sqlite_where=reads,
        postgresql_where=reads,
    )
    op.create_table(
        "rate_windows",
        sa.Column("bucket", sa.Text(), nullable=False),
        sa.Column("ends_at_ms", sa.BigInteger(), nullable=False),
        sa.Column("calls", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("bucket", name="pk_rate_windows"),
    )
    op.create_table(
        "tenants",
        sa.Column("id", _ID, nullable=False),
        sa.Column("handle", sa.Text(), nullable=False),
        sa.Column("folded", sa.Text(), nullable=False),
        sa.Column("created_at", _INSTANT, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_tenants"),
        sa.UniqueConstraint("folded", name="uq_tenants_folded"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "people",
        sa.Column("id", _ID, nullable=False),
        sa.Column("tenant_id", _ID, nullable=False),
        sa.Column("handle", sa.Text(), nullable=False),
        sa.Column("folded", sa.Text(), nullable=False),
        sa.Column("created_at", _INSTANT, nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant_id"], ["tenants.id"], name="fk_people_tenant_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_people"),
        sa.UniqueConstraint("tenant_id", "folded", name="uq_people_tenant_id_folded"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "teams",
        sa.Column("id", _ID, nullable=False),
        sa.Column("tenant_id", _ID, nullable=False),
        sa.Column("handle", sa.Text(), nullable=False),
        sa.Column("folded", sa.Text(), nullable=False),
        sa.Column("created_at", _INSTANT, nullable=False),
        sa.ForeignKeyConstraint(
            ["tenant_id"], ["tenants.id"], name="fk_teams_tenant_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_teams"),
        sa.UniqueConstraint("tenant_id", "folded", name="uq_teams_tenant_id_folded"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "api_keys",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("person_id", _ID, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("scopes", sa.Text(), nullable=False),
        sa.Column("label", sa.Text()),
        sa.Column("created_at", _INSTANT, nullable=False),
        sa.Column("revoked_at", _INSTANT),
        sa.ForeignKeyConstraint(
            ["person_id"], ["people.id"], name="fk_api_keys_person_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_api_keys"),
        sa.UniqueConstraint("digest", name="uq_api_keys_digest"),
    )
    op.create_index("ix_api_keys_person_id", "api_keys", ["person_id"])
    op.create_table(
        "feedback",
        sa.Column("read_id", sa.Text(), nullable=False),
        sa.Column("person_id", _ID, nullable=False),
        sa.Column("useful", sa.Boolean(), nullable=False),
        sa.Column("comment", sa.Text()),
        sa.Column("given_at", _INSTANT, nullable=False),
        sa.ForeignKeyConstraint(
            ["person_id"], ["people.id"], name="fk_feedback_person_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("read_id", name="pk_feedback"),
    )
    op.create_index("ix_feedback_person_id_given_at", "feedback", ["person_id", "given_at"])
    op.create_table(
        "members",
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("person_id", _ID, nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("joined_at", _INSTANT, nullable=False),
        sa.ForeignKeyConstraint(
            ["person_id"], ["people.id"], name="fk_members_person_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["team_id"], ["teams.id"], name="fk_members_team_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("team_id", "person_id", name="pk_members"),
    )
    op.create_index("ix_members_person_id", "members", ["person_id"])
    op.create_table(
        "profiles",
        sa.Column("person_id", _ID, nullable=False),
        sa.Column("revision", sa.Text(), nullable=False),
        sa.Column("body", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["person_id"], ["people.id"], name="fk_profiles_person_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("person_id", name="pk_profiles"),
    )
    op.create_table(
        "scenarios",
        sa.Column("id", _ID, nullable=False),
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("ref", sa.Text(), nullable=False),
        sa.Column("ref_digest", sa.Text(), nullable=False),
        sa.Column("question", sa.Text()),
        sa.Column("context", sa.Text(), nullable=False),
        sa.Column("category", sa.Text()),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["team_id"], ["teams.id"], name="fk_scenarios_team_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_scenarios"),
        sa.UniqueConstraint("team_id", "ref_digest", name="uq_scenarios_team_id_ref_digest"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "sources",
        sa.Column("id", _ID, nullable=False),
        sa.Column("tenant_id", _ID, nullable=False),
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("folded", sa.Text(), nullable=False),
        sa.Column("encrypted_url", sa.Text(), nullable=False),
        sa.Column("query", sa.Text(), nullable=False),
        sa.Column("date_order", sa.Text()),
        sa.Column("pulled_at", _INSTANT),
        sa.ForeignKeyConstraint(
            ["team_id"], ["teams.id"], name="fk_sources_team_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["tenant_id"], ["tenants.id"], name="fk_sources_tenant_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_sources"),
        sa.UniqueConstraint("tenant_id", "folded", name="uq_sources_tenant_id_folded"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "choices",
        sa.Column("id", _ID, nullable=False),
        sa.Column("scenario_id", _ID, nullable=False),
        sa.Column("person_id", _ID, nullable=False),
        sa.Column("choice", sa.Text(), nullable=False),
        sa.Column("first_choice", sa.Text()),
        sa.Column("rationale", sa.Text(), nullable=False),
        sa.Column("moved_by", sa.JSON(), nullable=False),
        sa.Column("decided_at", _INSTANT, nullable=False),
        sa.Column("dated", sa.Boolean(), nullable=False),
        sa.Column("recorded_at", _INSTANT, nullable=False),
        sa.Column("recorded_by", _ID),
        sa.ForeignKeyConstraint(
            ["person_id"], ["people.id"], name="fk_choices_person_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["scenario_id"], ["scenarios.id"], name="fk_choices_scenario_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_choices"),
        sa.UniqueConstraint("scenario_id", "person_id", name="uq_choices_scenario_id_person_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_choices_person_id_decided_at", "choices", ["person_id", "decided_at"])
    op.create_table(
        "pulled_rows",
        sa.Column("source_id", _ID, nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["source_id"], ["sources.id"], name="fk_pulled_rows_source_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("source_id", "fingerprint", name="pk_pulled_rows"),
    )
    op.create_table(
        "scenario_readings",
        sa.Column("scenario_id", _ID, nullable=False),
        sa.Column("category", sa.Text()),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.Column("stances", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["scenario_id"],
            ["scenarios.id"],
            name="fk_scenario_readings_scenario_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("scenario_id", name="pk_scenario_readings"),
    )
    op.create_table(
        "reasons",
        sa.Column("scenario_id", _ID, nullable=False),
        sa.Column("person_id", _ID, nullable=False),
        sa.Column("signal", sa.Text(), nullable=False),
        sa.Column("quote", sa.Text(), nullable=False),
        sa.Column("strength", sa.Float(), nullable=False),
        sa.ForeignKeyConstraint(
            ["scenario_id", "person_id"],
            ["choices.scenario_id", "choices.person_id"],
            name="fk_reasons_scenario_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("scenario_id", "person_id", "signal", name="pk_reasons"),
    )
    op.create_index("ix_reasons_person_id", "reasons", ["person_id"])
