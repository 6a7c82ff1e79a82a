from sqlalchemy import (
    Boolean,
    Column,
    ForeignKey,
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


def _person(name: str) -> Column[int]:
    """A reference that is cleared when the person is erased, so that the team keeps its tasks."""
    return optional_reference(name, "people")


workflows = Table(
    "workflows",
    metadata,
    Column("id", Id, primary_key=True),
    owned_by("team_id", "teams"),
    Column("title", Text, nullable=False),
    Column("idempotency_key", Text),
    Column("request_digest", Text),
    Column("created_at", Instant, nullable=False),
    UniqueConstraint("team_id", "idempotency_key"),
    sqlite_autoincrement=True,
)

tasks = Table(
    "tasks",
    metadata,
    Column("id", Id, primary_key=True),
    owned_by("tenant_id", "tenants"),
    Column("team_id", Id, ForeignKey("teams.id", ondelete="CASCADE")),  # A job has none.
    _person("requester_id"),
    _person("assignee_id"),
    _person("worker_id"),
    Column("title", Text, nullable=False),
    Column("description", Text, nullable=False),
    Column("priority", Integer, nullable=False),
    Column("capabilities", Text, nullable=False),  # As `[gpu][python]`.
    Column("max_attempts", Integer, nullable=False),
    Column("requires_review", Boolean, nullable=False),
    Column("requires_publication", Boolean, nullable=False),
    Column("state", Text, nullable=False),
    Column("cause", Text),
    Column("attempt", Integer, nullable=False),
    Column("failures", Integer, nullable=False),
    Column("lease", Text),
    Column("lease_seconds", Integer),
    Column("lease_expires_at", Instant),
    Column("not_before", Instant),
    Column("linked", Boolean, nullable=False),
    Column("dismissed", Boolean, nullable=False),
    Column("summary", Text),
    Column("origin", Text),  # JSON.
    Column("idempotency_key", Text),
    Column("request_digest", Text),
    Column("imported_as", Text),
    Column("workflow_id", Id, ForeignKey("workflows.id", ondelete="CASCADE")),
    Column("step", Text),
    Column("job", Text),
    Column("subject_id", Id),  # The id of the row that a job works on.
    Column("created_at", Instant, nullable=False),
    Column("changed_at", Instant, nullable=False),
    Index(None, "team_id", "state"),
    # Finished tasks are in neither of these two, so that their number does not slow a claim.
    partial_index("ix_tasks_open", "tenant_id", "priority", "id", where="state = 'open'"),
    partial_index("ix_tasks_leased", "lease_expires_at", where="lease_expires_at IS NOT NULL"),
    partial_index("ix_tasks_workflow", "workflow_id", where="workflow_id IS NOT NULL"),
    partial_index("ix_tasks_job", "job", "subject_id", "id", where="job IS NOT NULL"),
    *(
        partial_index(f"uq_tasks_{name}", "team_id", name, where=f"{name} IS NOT NULL", unique=True)
        for name in ("idempotency_key", "imported_as")
    ),
    sqlite_autoincrement=True,
)

# Append-only. Evidence is stored as events too.
task_events = Table(
    "task_events",
    metadata,
    owned_by("task_id", "tasks", primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("at", Instant, nullable=False),
    Column("action", Text, nullable=False),
    Column("state", Text, nullable=False),
    _person("actor_id"),
    Column("attempt", Integer, nullable=False),
    Column("note", Text, nullable=False),
    Column("kind", Text),
    Column("uri", Text),
    Column("sha256", Text),
    sqlite_with_rowid=False,
)

task_links = Table(
    "task_links",
    metadata,
    owned_by("task_id", "tasks", primary_key=True),
    owned_by("other_id", "tasks", primary_key=True),  # The task that it depends on.
    Column("kind", Text, primary_key=True),
    Index(None, "other_id"),
)

workers = Table(
    "workers",
    metadata,
    Column("key_id", Text, ForeignKey("api_keys.id", ondelete="CASCADE"), primary_key=True),
    Column("capabilities", Text, nullable=False),
    Column("health", Text, nullable=False),
    Column("note", Text),
    Column("reported_at", Instant, nullable=False),
)

schedules = Table(
    "schedules",
    metadata,
    Column("job", Text, primary_key=True),
    Column("subject_id", Id, primary_key=True),
    owned_by("tenant_id", "tenants"),
    Column("every_seconds", Integer, nullable=False),
    Column("due_at", Instant, nullable=False),
)

personas = Table(
    "personas",
    metadata,
    Column("id", Text, primary_key=True),
    owned_by("person_id", "people"),
    Column("name", Text, nullable=False),
    Column("soul_ref", Text, nullable=False),
    Column("memory_scope", Text, nullable=False),
    UniqueConstraint("person_id", "name"),
)

instances = Table(
    "hermes_instances",
    metadata,
    Column("id", Text, primary_key=True),
    owned_by("person_id", "people"),
    Column("name", Text, nullable=False),
    Column("persona_id", Text, ForeignKey("personas.id", ondelete="CASCADE"), nullable=False),
    UniqueConstraint("person_id", "name"),
)

bindings = Table(
    "platform_bindings",
    metadata,
    Column("id", Text, primary_key=True),
    Column(
        "instance_id", Text, ForeignKey("hermes_instances.id", ondelete="CASCADE"), nullable=False
    ),
    Column("platform", Text, nullable=False),
    Column("channel_ref", Text, nullable=False),
    UniqueConstraint("instance_id", "platform", "channel_ref"),
)
