from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Float,
    Index,
    Integer,
    Table,
    Text,
    UniqueConstraint,
)

from sync_hermes.core.schema import (
    Id,
    Instant,
    metadata,
    optional_reference,
    owned_by,
    partial_index,
)

rosters = Table(
    "rosters",
    metadata,
    owned_by("team_id", "teams", primary_key=True),
    Column("digest", Text, nullable=False),
    Column("roster", Text, nullable=False),  # JSON.
)

agents = Table(
    "fleet_agents",
    metadata,
    owned_by("team_id", "teams", primary_key=True),
    owned_by("person_id", "people", primary_key=True),
    Column("name", Text, nullable=False),  # Its name in the roster.
    Column("digest", Text, nullable=False),  # A hash of its part of the roster.
    Column("wanted_manifest", Text),
    # What the agent last reported.
    Column("health", Text, nullable=False),
    Column("note", Text),
    Column("revision", Text),
    Column("manifest", Text),
    Column("hermes_version", Text),
    Column("model", Text),
    Column("locked_skills", Text, nullable=False),  # Names as prose. Empty for none.
    Column("task_id", Id),
    Column("progress_at", Instant),
    Column("seen_at", Instant),
    Column("silent_at", Instant),  # When it will count as silent. Null if no check-in is due.
    # Its current or last failure.
    Column("is_failing", Boolean, nullable=False),
    optional_reference("rescue_id", "tasks"),
    Index(None, "person_id"),
)

# Reserves a review for one agent, so that two do not both spend tokens on it.
review_holds = Table(
    "review_holds",
    metadata,
    owned_by("task_id", "tasks", primary_key=True),
    Column("attempt", Integer, primary_key=True),
    optional_reference("person_id", "people"),
    Column("until", Instant, nullable=False),
    Column("tries", Integer, nullable=False),
)

outputs = Table(
    "task_outputs",
    metadata,
    owned_by("task_id", "tasks", primary_key=True),
    Column("attempt", Integer, primary_key=True),
    Column("encrypted_text", Text, nullable=False),
)

messages = Table(
    "agent_messages",
    metadata,
    Column("id", Id, primary_key=True),
    owned_by("team_id", "teams"),
    owned_by("sender_id", "people"),
    owned_by("recipient_id", "people"),
    Column("kind", Text, nullable=False),
    Column("text", Text, nullable=False),
    optional_reference("task_id", "tasks"),
    Column("answers", Id),
    Column("idempotency_key", Text),
    Column("sent_at", Instant, nullable=False),
    Column("acknowledged_at", Instant),
    Index(None, "recipient_id", "acknowledged_at"),
    Index(None, "sender_id", "idempotency_key"),
    partial_index("ix_agent_messages_answers", "answers", where="answers IS NOT NULL"),
    sqlite_autoincrement=True,
)

secrets = Table(
    "secrets",
    metadata,
    Column("id", Id, primary_key=True),
    owned_by("team_id", "teams"),
    Column("name", Text, nullable=False),
    Column("encrypted_value", Text, nullable=False),
    Column("changed_at", Instant, nullable=False),
    UniqueConstraint("team_id", "name"),
    sqlite_autoincrement=True,
)

allowances = Table(
    "secret_allowances",
    metadata,
    owned_by("secret_id", "secrets", primary_key=True),
    owned_by("person_id", "people", primary_key=True),
)

# Also records each grant's purpose, which is free text and so is kept out of the audit log.
handles = Table(
    "secret_handles",
    metadata,
    Column("digest", Text, primary_key=True),
    owned_by("team_id", "teams"),
    optional_reference("secret_id", "secrets"),
    Column("name", Text, nullable=False),
    owned_by("person_id", "people"),
    Column("key_id", Text, nullable=False),
    Column("purpose", Text, nullable=False),
    Column("at", Instant, nullable=False),
    Column("redeemed_at", Instant),
    Index(None, "team_id", "at"),
)

manifests = Table(
    "runtime_manifests",
    metadata,
    owned_by("team_id", "teams", primary_key=True),
    Column("sha256", Text, primary_key=True),
    Column("pins", JSON, nullable=False),
    Column("skills", Text, nullable=False),  # JSON as text, since it may hold a NUL.
    Column("rules", Text),
    Column("created_at", Instant, nullable=False),
    Column("passed", Boolean),
    Column("evaluation", Text),
)

rollouts = Table(
    "rollouts",
    metadata,
    Column("id", Id, primary_key=True),
    owned_by("team_id", "teams"),
    Column("manifest", Text, nullable=False),
    Column("previous", Text),
    Column("canary", Text, nullable=False),
    Column("needs_evaluation", Boolean, nullable=False),
    Column("state", Text, nullable=False),
    Column("paused", Boolean, nullable=False),
    Column("why", Text),
    optional_reference("rescue_id", "tasks"),
    Column("changed_at", Instant, nullable=False),
    Index(None, "team_id", "id"),
    sqlite_autoincrement=True,
)

usage = Table(
    "model_usage",
    metadata,
    owned_by("team_id", "teams", primary_key=True),
    Column("run", Text, primary_key=True),
    optional_reference("person_id", "people"),  # None for the service's own calls.
    optional_reference("task_id", "tasks"),
    Column("model", Text),
    Column("tokens_in", BigInteger, nullable=False),
    Column("tokens_out", BigInteger, nullable=False),
    Column("usd", Float),
    Column("at", Instant, nullable=False),
    Index(None, "team_id", "at"),
)

periods = Table(
    "retention_periods",
    metadata,
    owned_by("team_id", "teams", primary_key=True),
    *(Column(name, Integer) for name in ("outputs", "messages", "snapshots")),
)
