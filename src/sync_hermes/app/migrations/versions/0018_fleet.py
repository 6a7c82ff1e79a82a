"""A fleet's roster, agents, messages, secrets, manifests, usage and retention."""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_INSTANT = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "retention_periods",
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("outputs", sa.Integer()),
        sa.Column("messages", sa.Integer()),
        sa.Column("snapshots", sa.Integer()),
        sa.ForeignKeyConstraint(
            ["team_id"], ["teams.id"], name="fk_retention_periods_team_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("team_id", name="pk_retention_periods"),
    )
    op.create_table(
        "rosters",
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("roster", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["team_id"], ["teams.id"], name="fk_rosters_team_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("team_id", name="pk_rosters"),
    )
    op.create_table(
        "runtime_manifests",
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("pins", sa.JSON(), nullable=False),
        sa.Column("skills", sa.Text(), nullable=False),
        sa.Column("rules", sa.Text()),
        sa.Column("created_at", _INSTANT, nullable=False),
        sa.Column("passed", sa.Boolean()),
        sa.Column("evaluation", sa.Text()),
        sa.ForeignKeyConstraint(
            ["team_id"], ["teams.id"], name="fk_runtime_manifests_team_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("team_id", "sha256", name="pk_runtime_manifests"),
    )
    op.create_table(
        "secrets",
        sa.Column("id", _ID, nullable=False),
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("encrypted_value", sa.Text(), nullable=False),
        sa.Column("changed_at", _INSTANT, nullable=False),
        sa.ForeignKeyConstraint(
            ["team_id"], ["teams.id"], name="fk_secrets_team_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_secrets"),
        sa.UniqueConstraint("team_id", "name", name="uq_secrets_team_id_name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "secret_allowances",
        sa.Column("secret_id", _ID, nullable=False),
        sa.Column("person_id", _ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["person_id"], ["people.id"], name="fk_secret_allowances_person_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["secret_id"], ["secrets.id"], name="fk_secret_allowances_secret_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("secret_id", "person_id", name="pk_secret_allowances"),
    )
    op.create_table(
        "secret_handles",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("secret_id", _ID),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("person_id", _ID, nullable=False),
        sa.Column("key_id", sa.Text(), nullable=False),
        sa.Column("purpose", sa.Text(), nullable=False),
        sa.Column("at", _INSTANT, nullable=False),
        sa.Column("redeemed_at", _INSTANT),
        sa.ForeignKeyConstraint(
            ["person_id"], ["people.id"], name="fk_secret_handles_person_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["secret_id"], ["secrets.id"], name="fk_secret_handles_secret_id", ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["team_id"], ["teams.id"], name="fk_secret_handles_team_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("digest", name="pk_secret_handles"),
    )
    op.create_index("ix_secret_handles_team_id_at", "secret_handles", ["team_id", "at"])
    op.create_table(
        "agent_messages",
        sa.Column("id", _ID, nullable=False),
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("sender_id", _ID, nullable=False),
        sa.Column("recipient_id", _ID, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("task_id", _ID),
        sa.Column("answers", _ID),
        sa.Column("idempotency_key", sa.Text()),
        sa.Column("sent_at", _INSTANT, nullable=False),
        sa.Column("acknowledged_at", _INSTANT),
        sa.ForeignKeyConstraint(
            ["recipient_id"],
            ["people.id"],
            name="fk_agent_messages_recipient_id",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["sender_id"], ["people.id"], name="fk_agent_messages_sender_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["task_id"], ["tasks.id"], name="fk_agent_messages_task_id", ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["team_id"], ["teams.id"], name="fk_agent_messages_team_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_agent_messages"),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "ix_agent_messages_answers",
        "agent_messages",
        ["answers"],
        sqlite_where=sa.text("answers IS NOT NULL"),
        postgresql_where=sa.text("answers IS NOT NULL"),
    )
    op.create_index(
        "ix_agent_messages_recipient_id_acknowledged_at",
        "agent_messages",
        ["recipient_id", "acknowledged_at"],
    )
    op.create_index(
        "ix_agent_messages_sender_id_idempotency_key",
        "agent_messages",
        ["sender_id", "idempotency_key"],
    )
    op.create_table(
        "fleet_agents",
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("person_id", _ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("wanted_manifest", sa.Text()),
        sa.Column("health", sa.Text(), nullable=False),
        sa.Column("note", sa.Text()),
        sa.Column("revision", sa.Text()),
        sa.Column("manifest", sa.Text()),
        sa.Column("hermes_version", sa.Text()),
        sa.Column("model", sa.Text()),
        sa.Column("locked_skills", sa.Text(), nullable=False),
        sa.Column("task_id", _ID),
        sa.Column("progress_at", _INSTANT),
        sa.Column("seen_at", _INSTANT),
        sa.Column("silent_at", _INSTANT),
        sa.Column("is_failing", sa.Boolean(), nullable=False),
        sa.Column("rescue_id", _ID),
        sa.ForeignKeyConstraint(
            ["person_id"], ["people.id"], name="fk_fleet_agents_person_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["rescue_id"], ["tasks.id"], name="fk_fleet_agents_rescue_id", ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["team_id"], ["teams.id"], name="fk_fleet_agents_team_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("team_id", "person_id", name="pk_fleet_agents"),
    )
    op.create_index("ix_fleet_agents_person_id", "fleet_agents", ["person_id"])
    op.create_table(
        "model_usage",
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("run", sa.Text(), nullable=False),
        sa.Column("person_id", _ID),
        sa.Column("task_id", _ID),
        sa.Column("model", sa.Text()),
        sa.Column("tokens_in", sa.BigInteger(), nullable=False),
        sa.Column("tokens_out", sa.BigInteger(), nullable=False),
        sa.Column("usd", sa.Float()),
        sa.Column("at", _INSTANT, nullable=False),
        sa.ForeignKeyConstraint(
            ["person_id"], ["people.id"], name="fk_model_usage_person_id", ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["task_id"], ["tasks.id"], name="fk_model_usage_task_id", ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["team_id"], ["teams.id"], name="fk_model_usage_team_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("team_id", "run", name="pk_model_usage"),
    )
    op.create_index("ix_model_usage_team_id_at", "model_usage", ["team_id", "at"])
    op.create_table(
        "review_holds",
        sa.Column("task_id", _ID, nullable=False),
        sa.Column("attempt", sa.Integer(), nullable=False),
        sa.Column("person_id", _ID),
        sa.Column("until", _INSTANT, nullable=False),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["person_id"], ["people.id"], name="fk_review_holds_person_id", ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["task_id"], ["tasks.id"], name="fk_review_holds_task_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("task_id", "attempt", name="pk_review_holds"),
    )
    op.create_table(
        "rollouts",
        sa.Column("id", _ID, nullable=False),
        sa.Column("team_id", _ID, nullable=False),
        sa.Column("manifest", sa.Text(), nullable=False),
        sa.Column("previous", sa.Text()),
        sa.Column("canary", sa.Text(), nullable=False),
        sa.Column("needs_evaluation", sa.Boolean(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("paused", sa.Boolean(), nullable=False),
        sa.Column("why", sa.Text()),
        sa.Column("rescue_id", _ID),
        sa.Column("changed_at", _INSTANT, nullable=False),
        sa.ForeignKeyConstraint(
            ["rescue_id"], ["tasks.id"], name="fk_rollouts_rescue_id", ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["team_id"], ["teams.id"], name="fk_rollouts_team_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_rollouts"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_rollouts_team_id_id", "rollouts", ["team_id", "id"])
    op.create_table(
        "task_outputs",
        sa.Column("task_id", _ID, nullable=False),
        sa.Column("attempt", sa.Integer(), nullable=False),
        sa.Column("encrypted_text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["task_id"], ["tasks.id"], name="fk_task_outputs_task_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("task_id", "attempt", name="pk_task_outputs"),
    )
    op.add_column("replays", sa.Column("pruned_before", _INSTANT))
