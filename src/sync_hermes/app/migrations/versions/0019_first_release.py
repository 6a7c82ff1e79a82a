"""The schema of the first release. It is a stored format, so this file must not change."""

from functools import partial
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = None

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_INSTANT = sa.DateTime(timezone=True)
_CONSTRAINT_NAMES = {
    "pk": "pk_%(table_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
}

_required = partial(sa.Column[Any], nullable=False)


def _owned_by(column: str, owner: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [f"{owner}.id"], ondelete="CASCADE")


def _index(
    table: str, *columns: str, name: str = "", unique: bool = False, where: str = ""
) -> None:
    only = sa.text(where) if where else None
    name = name or "_".join(("ix", table, *columns))
    op.create_index(name, table, columns, unique=unique, sqlite_where=only, postgresql_where=only)


def upgrade() -> None:
    schema = sa.MetaData(naming_convention=_CONSTRAINT_NAMES)

    def table(name: str, *parts: sa.schema.SchemaItem, **options: Any) -> None:
        sa.Table(name, schema, *parts, **options).create(op.get_bind())

    table(
        "audit_log",
        _required("seq", _ID),
        _required("id", sa.Text),
        _required("at", _INSTANT),
        _required("surface", sa.Text),
        _required("operation", sa.Text),
        _required("outcome", sa.Text),
        sa.Column("tenant_id", _ID),
        _required("caller_kind", sa.Text),
        sa.Column("caller_id", _ID),
        sa.Column("key_id", sa.Text),
        sa.Column("person_id", _ID),
        sa.Column("team_id", _ID),
        sa.Column("object_id", sa.Text),
        sa.Column("service_key_id", sa.Text),
        sa.Column("hash", sa.Text),
        sa.PrimaryKeyConstraint("seq"),
    )
    _index(
        "audit_log", "id", name="ix_audit_log_reads", unique=True, where="operation = 'get_profile'"
    )
    table(
        "rate_windows",
        _required("bucket", sa.Text),
        _required("ends_at_ms", sa.BigInteger),
        _required("calls", sa.Integer),
        sa.PrimaryKeyConstraint("bucket"),
    )
    table(
        "tenants",
        _required("id", _ID),
        _required("handle", sa.Text),
        _required("folded", sa.Text),
        _required("created_at", _INSTANT),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("folded"),
        sqlite_autoincrement=True,
    )
    table(
        "people",
        _required("id", _ID),
        _required("tenant_id", _ID),
        _required("handle", sa.Text),
        _required("folded", sa.Text),
        _required("created_at", _INSTANT),
        _required("opted_out", sa.Boolean, server_default=sa.false()),
        _owned_by("tenant_id", "tenants"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("tenant_id", "folded"),
        sqlite_autoincrement=True,
    )
    table(
        "teams",
        _required("id", _ID),
        _required("tenant_id", _ID),
        _required("handle", sa.Text),
        _required("folded", sa.Text),
        _required("created_at", _INSTANT),
        _required("views_closed", sa.Boolean, server_default=sa.false()),
        _required("revision", _ID, server_default="0"),
        _owned_by("tenant_id", "tenants"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("tenant_id", "folded"),
        sqlite_autoincrement=True,
    )
    table(
        "api_keys",
        _required("id", sa.Text),
        _required("person_id", _ID),
        _required("digest", sa.Text),
        _required("kind", sa.Text),
        _required("scopes", sa.Text),
        sa.Column("label", sa.Text),
        _required("created_at", _INSTANT),
        sa.Column("revoked_at", _INSTANT),
        _owned_by("person_id", "people"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("digest"),
    )
    _index("api_keys", "person_id")
    table(
        "feedback",
        _required("read_id", sa.Text),
        _required("person_id", _ID),
        _required("useful", sa.Boolean),
        sa.Column("comment", sa.Text),
        _required("given_at", _INSTANT),
        _owned_by("person_id", "people"),
        sa.PrimaryKeyConstraint("read_id"),
    )
    _index("feedback", "person_id", "given_at")
    table(
        "members",
        _required("team_id", _ID),
        _required("person_id", _ID),
        _required("role", sa.Text),
        _required("joined_at", _INSTANT),
        _owned_by("person_id", "people"),
        _owned_by("team_id", "teams"),
        sa.PrimaryKeyConstraint("team_id", "person_id"),
    )
    _index("members", "person_id")
    table(
        "profiles",
        _required("person_id", _ID),
        _required("revision", sa.Text),
        _required("body", sa.LargeBinary),
        _owned_by("person_id", "people"),
        sa.PrimaryKeyConstraint("person_id"),
    )
    table(
        "scenarios",
        _required("id", _ID),
        _required("team_id", _ID),
        _required("ref", sa.Text),
        _required("ref_digest", sa.Text),
        sa.Column("question", sa.Text),
        _required("context", sa.Text),
        sa.Column("category", sa.Text),
        _required("options", sa.JSON),
        _owned_by("team_id", "teams"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("team_id", "ref_digest"),
        sqlite_autoincrement=True,
    )
    table(
        "sources",
        _required("id", _ID),
        _required("tenant_id", _ID),
        _required("team_id", _ID),
        _required("name", sa.Text),
        _required("folded", sa.Text),
        _required("encrypted_url", sa.Text),
        _required("query", sa.Text),
        sa.Column("date_order", sa.Text),
        sa.Column("pulled_at", _INSTANT),
        _owned_by("team_id", "teams"),
        _owned_by("tenant_id", "tenants"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("tenant_id", "folded"),
        sqlite_autoincrement=True,
    )
    table(
        "choices",
        _required("id", _ID),
        _required("scenario_id", _ID),
        _required("person_id", _ID),
        _required("choice", sa.Text),
        sa.Column("first_choice", sa.Text),
        _required("rationale", sa.Text),
        _required("moved_by", sa.JSON),
        _required("decided_at", _INSTANT),
        _required("dated", sa.Boolean),
        _required("recorded_at", _INSTANT),
        sa.Column("recorded_by", _ID),
        _owned_by("person_id", "people"),
        _owned_by("scenario_id", "scenarios"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("scenario_id", "person_id"),
        sqlite_autoincrement=True,
    )
    _index("choices", "person_id", "decided_at")
    table(
        "pulled_rows",
        _required("source_id", _ID),
        _required("fingerprint", sa.Text),
        _owned_by("source_id", "sources"),
        sa.PrimaryKeyConstraint("source_id", "fingerprint"),
    )
    table(
        "scenario_readings",
        _required("scenario_id", _ID),
        sa.Column("category", sa.Text),
        _required("vector", sa.LargeBinary),
        _required("stances", sa.JSON),
        _owned_by("scenario_id", "scenarios"),
        sa.PrimaryKeyConstraint("scenario_id"),
    )
    table(
        "reasons",
        _required("scenario_id", _ID),
        _required("person_id", _ID),
        _required("signal", sa.Text),
        _required("quote", sa.Text),
        _required("strength", sa.Float),
        sa.ForeignKeyConstraint(
            ["scenario_id", "person_id"],
            ["choices.scenario_id", "choices.person_id"],
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("scenario_id", "person_id", "signal"),
    )
    _index("reasons", "person_id")
    table(
        "schedules",
        _required("job", sa.Text),
        _required("subject_id", _ID),
        _required("tenant_id", _ID),
        _required("every_seconds", sa.Integer),
        _required("due_at", _INSTANT),
        _owned_by("tenant_id", "tenants"),
        sa.PrimaryKeyConstraint("job", "subject_id"),
    )
    table(
        "personas",
        _required("id", sa.Text),
        _required("person_id", _ID),
        _required("name", sa.Text),
        _required("soul_ref", sa.Text),
        _required("memory_scope", sa.Text),
        _owned_by("person_id", "people"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("person_id", "name"),
    )
    table(
        "workflows",
        _required("id", _ID),
        _required("team_id", _ID),
        _required("title", sa.Text),
        sa.Column("idempotency_key", sa.Text),
        sa.Column("request_digest", sa.Text),
        _required("created_at", _INSTANT),
        _owned_by("team_id", "teams"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("team_id", "idempotency_key"),
        sqlite_autoincrement=True,
    )
    table(
        "hermes_instances",
        _required("id", sa.Text),
        _required("person_id", _ID),
        _required("name", sa.Text),
        _required("persona_id", sa.Text),
        _owned_by("person_id", "people"),
        _owned_by("persona_id", "personas"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("person_id", "name"),
    )
    table(
        "tasks",
        _required("id", _ID),
        _required("tenant_id", _ID),
        sa.Column("team_id", _ID),
        sa.Column("requester_id", _ID),
        sa.Column("assignee_id", _ID),
        sa.Column("worker_id", _ID),
        _required("title", sa.Text),
        _required("description", sa.Text),
        _required("priority", sa.Integer),
        _required("capabilities", sa.Text),
        _required("max_attempts", sa.Integer),
        _required("requires_review", sa.Boolean),
        _required("requires_publication", sa.Boolean),
        _required("state", sa.Text),
        sa.Column("cause", sa.Text),
        _required("attempt", sa.Integer),
        _required("failures", sa.Integer),
        sa.Column("lease", sa.Text),
        sa.Column("lease_seconds", sa.Integer),
        sa.Column("lease_expires_at", _INSTANT),
        sa.Column("not_before", _INSTANT),
        _required("linked", sa.Boolean),
        _required("dismissed", sa.Boolean),
        sa.Column("summary", sa.Text),
        sa.Column("origin", sa.Text),
        sa.Column("idempotency_key", sa.Text),
        sa.Column("request_digest", sa.Text),
        sa.Column("imported_as", sa.Text),
        sa.Column("workflow_id", _ID),
        sa.Column("step", sa.Text),
        sa.Column("job", sa.Text),
        sa.Column("subject_id", _ID),
        _required("created_at", _INSTANT),
        _required("changed_at", _INSTANT),
        sa.ForeignKeyConstraint(["assignee_id"], ["people.id"], ondelete="SET NULL"),
        sa.ForeignKeyConstraint(["requester_id"], ["people.id"], ondelete="SET NULL"),
        _owned_by("team_id", "teams"),
        _owned_by("tenant_id", "tenants"),
        sa.ForeignKeyConstraint(["worker_id"], ["people.id"], ondelete="SET NULL"),
        _owned_by("workflow_id", "workflows"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    _index("tasks", "job", "subject_id", "id", name="ix_tasks_job", where="job IS NOT NULL")
    _index(
        "tasks", "lease_expires_at", name="ix_tasks_leased", where="lease_expires_at IS NOT NULL"
    )
    _index("tasks", "tenant_id", "priority", "id", name="ix_tasks_open", where="state = 'open'")
    _index("tasks", "team_id", "state")
    _index("tasks", "workflow_id", name="ix_tasks_workflow", where="workflow_id IS NOT NULL")
    _index(
        "tasks",
        "team_id",
        "idempotency_key",
        name="uq_tasks_idempotency_key",
        unique=True,
        where="idempotency_key IS NOT NULL",
    )
    _index(
        "tasks",
        "team_id",
        "imported_as",
        name="uq_tasks_imported_as",
        unique=True,
        where="imported_as IS NOT NULL",
    )
    table(
        "workers",
        _required("key_id", sa.Text),
        _required("capabilities", sa.Text),
        _required("health", sa.Text),
        sa.Column("note", sa.Text),
        _required("reported_at", _INSTANT),
        _owned_by("key_id", "api_keys"),
        sa.PrimaryKeyConstraint("key_id"),
    )
    table(
        "platform_bindings",
        _required("id", sa.Text),
        _required("instance_id", sa.Text),
        _required("platform", sa.Text),
        _required("channel_ref", sa.Text),
        _owned_by("instance_id", "hermes_instances"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("instance_id", "platform", "channel_ref"),
    )
    table(
        "task_events",
        _required("task_id", _ID),
        _required("number", sa.Integer),
        _required("at", _INSTANT),
        _required("action", sa.Text),
        _required("state", sa.Text),
        sa.Column("actor_id", _ID),
        _required("attempt", sa.Integer),
        _required("note", sa.Text),
        sa.Column("kind", sa.Text),
        sa.Column("uri", sa.Text),
        sa.Column("sha256", sa.Text),
        sa.ForeignKeyConstraint(["actor_id"], ["people.id"], ondelete="SET NULL"),
        _owned_by("task_id", "tasks"),
        sa.PrimaryKeyConstraint("task_id", "number"),
        sqlite_with_rowid=False,
    )
    table(
        "task_links",
        _required("task_id", _ID),
        _required("other_id", _ID),
        _required("kind", sa.Text),
        _owned_by("other_id", "tasks"),
        _owned_by("task_id", "tasks"),
        sa.PrimaryKeyConstraint("task_id", "other_id", "kind"),
    )
    _index("task_links", "other_id")
    table(
        "disputes",
        _required("person_id", _ID),
        _required("signal", sa.Text),
        _required("id", sa.Text),
        sa.Column("note", sa.Text),
        _required("made_at", _INSTANT),
        _owned_by("person_id", "people"),
        sa.PrimaryKeyConstraint("person_id", "signal"),
        sa.UniqueConstraint("id"),
    )
    table(
        "withdrawals",
        _required("id", sa.Text),
        _required("scenario_id", _ID),
        _required("person_id", _ID),
        _required("quote", sa.Text),
        _required("made_at", _INSTANT),
        sa.ForeignKeyConstraint(
            ["scenario_id", "person_id"],
            ["choices.scenario_id", "choices.person_id"],
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", "scenario_id"),
    )
    _index("withdrawals", "person_id", "scenario_id")
    table("learned", _required("version", sa.Text), sa.PrimaryKeyConstraint("version"))
    table(
        "option_readings",
        _required("scenario_id", _ID),
        _required("options", sa.JSON),
        _required("vectors", sa.LargeBinary),
        _owned_by("scenario_id", "scenarios"),
        sa.PrimaryKeyConstraint("scenario_id"),
    )
    table(
        "forecast_fits",
        _required("team_id", _ID),
        _required("choices", sa.Integer),
        sa.Column("fit", sa.JSON),
        _owned_by("team_id", "teams"),
        sa.PrimaryKeyConstraint("team_id"),
    )
    table(
        "personal_contexts",
        _required("id", _ID),
        _required("person_id", _ID),
        _required("encrypted_text", sa.Text),
        _required("set_at", _INSTANT),
        _required("past", sa.Boolean),
        _owned_by("person_id", "people"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    _index("personal_contexts", "person_id")
    table(
        "snapshots",
        _required("choice_id", _ID),
        _required("predictor", sa.Text),
        _required("team_id", _ID),
        _required("person_id", _ID),
        _required("scenario_id", _ID),
        _required("decided_at", _INSTANT),
        sa.Column("context_id", _ID),
        _required("options", sa.JSON),
        _required("tally", sa.JSON),
        _required("clues", sa.LargeBinary),
        sa.Column("block", sa.Text),
        _required("predictions", sa.JSON),
        sa.Column("taken", sa.Integer),
        _owned_by("choice_id", "choices"),
        _owned_by("context_id", "personal_contexts"),
        sa.PrimaryKeyConstraint("choice_id", "predictor"),
    )
    _index("snapshots", "person_id")
    _index("snapshots", "context_id", name="ix_snapshots_context", where="context_id IS NOT NULL")
    _index("snapshots", "team_id", "decided_at", "choice_id", "predictor")
    table(
        "replays",
        _required("team_id", _ID),
        sa.Column("stale_from", _INSTANT),
        _required("generation", sa.Integer),
        sa.Column("pruned_before", _INSTANT),
        _owned_by("team_id", "teams"),
        sa.PrimaryKeyConstraint("team_id"),
    )
    table(
        "grants",
        _required("team_id", _ID),
        _required("person_id", _ID),
        _required("granted_at", _INSTANT),
        sa.Column("expires_at", _INSTANT),
        _owned_by("team_id", "teams"),
        _owned_by("person_id", "people"),
        sa.PrimaryKeyConstraint("team_id", "person_id"),
    )
    _index("grants", "person_id")
    table(
        "team_views",
        _required("team_id", _ID),
        _required("name", sa.Text),
        _required("revision", _ID),
        _required("body", sa.LargeBinary),
        _owned_by("team_id", "teams"),
        sa.PrimaryKeyConstraint("team_id", "name"),
    )
    table(
        "delegation_preferences",
        _required("team_id", _ID),
        _required("person_id", _ID),
        _required("folded", sa.Text),
        _required("delegate_id", _ID),
        sa.Column("category", sa.Text),
        _required("rank", sa.Integer),
        _owned_by("team_id", "teams"),
        _owned_by("person_id", "people"),
        _owned_by("delegate_id", "people"),
        sa.PrimaryKeyConstraint("team_id", "person_id", "folded", "delegate_id"),
    )
    _index("delegation_preferences", "person_id")
    _index("delegation_preferences", "delegate_id")
    table(
        "meetings",
        _required("id", _ID),
        _required("team_id", _ID),
        _required("digest", sa.Text),
        _required("title", sa.Text),
        _required("held_on", sa.Date),
        _required("captured_at", _INSTANT),
        sa.Column("encrypted_transcript", sa.Text),
        _owned_by("team_id", "teams"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("team_id", "digest"),
        sqlite_autoincrement=True,
    )
    table(
        "captures",
        _required("id", _ID),
        _required("team_id", _ID),
        _required("source", sa.Text),
        sa.Column("requester_id", _ID),
        sa.Column("encrypted_work", sa.Text),
        _required("steps", sa.Integer),
        _required("report", sa.JSON),
        sa.Column("error", sa.Text),
        _required("given_up", sa.Boolean),
        _required("created_at", _INSTANT),
        _required("started_at", _INSTANT),
        _required("askers", sa.Integer, server_default="1"),
        _owned_by("team_id", "teams"),
        sa.ForeignKeyConstraint(["requester_id"], ["people.id"], ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("team_id", "source"),
        sqlite_autoincrement=True,
    )
    table(
        "decision_log",
        _required("id", _ID),
        _required("team_id", _ID),
        sa.Column("meeting_id", _ID),
        _required("standing", sa.Text),
        _required("text", sa.Text),
        _required("rationale", sa.Text),
        _required("alternatives", sa.JSON),
        sa.Column("due_on", sa.Date),
        sa.Column("category", sa.Text),
        _required("decided_on", sa.Date),
        sa.Column("route", sa.Text),
        sa.Column("quote", sa.Text),
        _required("lines", sa.JSON),
        sa.Column("confidence", sa.Float),
        sa.Column("doubt", sa.Text),
        sa.Column("superseded_by", _ID),
        _required("vector", sa.LargeBinary),
        _owned_by("team_id", "teams"),
        sa.ForeignKeyConstraint(["meeting_id"], ["meetings.id"], ondelete="SET NULL"),
        sa.ForeignKeyConstraint(["superseded_by"], ["decision_log.id"], ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    _index("decision_log", "meeting_id")
    _index("decision_log", "team_id", "decided_on")
    table(
        "decision_participants",
        _required("decision_id", _ID),
        _required("part", sa.Text),
        _required("folded", sa.Text),
        _required("name", sa.Text),
        sa.Column("person_id", _ID),
        _owned_by("decision_id", "decision_log"),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("decision_id", "part", "folded"),
    )
    _index("decision_participants", "person_id")
    table(
        "decision_revisions",
        _required("id", _ID),
        _required("decision_id", _ID),
        _required("at", _INSTANT),
        sa.Column("by_id", _ID),
        _required("before", sa.JSON),
        _owned_by("decision_id", "decision_log"),
        sa.ForeignKeyConstraint(["by_id"], ["people.id"], ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("id"),
    )
    _index("decision_revisions", "decision_id")
    table(
        "decision_outcomes",
        _required("id", _ID),
        _required("decision_id", _ID),
        _required("at", _INSTANT),
        sa.Column("by_id", _ID),
        _required("outcome", sa.Text),
        _required("note", sa.Text),
        _owned_by("decision_id", "decision_log"),
        sa.ForeignKeyConstraint(["by_id"], ["people.id"], ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("id"),
    )
    _index("decision_outcomes", "decision_id")
    table(
        "speakers",
        _required("team_id", _ID),
        _required("folded", sa.Text),
        _required("name", sa.Text),
        sa.Column("address", sa.Text),
        sa.Column("person_id", _ID),
        _required("settled", sa.Boolean),
        _owned_by("team_id", "teams"),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("team_id", "folded"),
    )
    table(
        "meeting_settings",
        _required("team_id", _ID),
        _required("keep_days", sa.Integer),
        _owned_by("team_id", "teams"),
        sa.PrimaryKeyConstraint("team_id"),
    )
    table(
        "fathom_connections",
        _required("team_id", _ID),
        _required("hook", sa.Text),
        _required("encrypted_key", sa.Text),
        sa.Column("encrypted_secret", sa.Text),
        _owned_by("team_id", "teams"),
        sa.PrimaryKeyConstraint("team_id"),
        sa.UniqueConstraint("hook"),
    )
    table(
        "orchestrators",
        _required("id", sa.Text),
        _required("tenant_id", _ID),
        _required("digest", sa.Text),
        _required("url", sa.Text),
        _required("created_at", _INSTANT),
        sa.Column("revoked_at", _INSTANT),
        _owned_by("tenant_id", "tenants"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("digest"),
    )
    table(
        "inquiries",
        _required("id", sa.Text),
        _required("person_id", _ID),
        _required("task_id", _ID),
        _required("context_id", sa.Text),
        sa.Column("capture_id", _ID),
        _required("encrypted_content", sa.Text),
        _required("expires_at", _INSTANT),
        _owned_by("person_id", "people"),
        _owned_by("task_id", "tasks"),
        sa.PrimaryKeyConstraint("id"),
    )
    _index("inquiries", "person_id", "context_id")
    _index("inquiries", "expires_at")
    _index("inquiries", "capture_id", name="ix_inquiries_capture", where="capture_id IS NOT NULL")
    table(
        "inquiry_teams",
        _required("inquiry_id", sa.Text),
        _required("team_id", _ID),
        _owned_by("inquiry_id", "inquiries"),
        sa.PrimaryKeyConstraint("inquiry_id", "team_id"),
    )
    table(
        "pushes",
        _required("number", _ID),
        _required("inquiry_id", sa.Text),
        _required("id", sa.Text),
        _required("encrypted_webhook", sa.Text),
        sa.Column("noticed_at", _INSTANT),
        _owned_by("inquiry_id", "inquiries"),
        sa.PrimaryKeyConstraint("number"),
        sa.UniqueConstraint("inquiry_id", "id"),
        sqlite_autoincrement=True,
    )
    _index("pushes", "noticed_at", name="ix_pushes_watched", where="noticed_at IS NOT NULL")
    table(
        "skills",
        _required("id", _ID),
        _required("person_id", _ID),
        _required("name", sa.Text),
        _required("folded", sa.Text),
        sa.Column("category", sa.Text),
        _required("version", sa.Integer),
        _required("digest", sa.Text),
        _required("locked", sa.Boolean),
        _required("learns", sa.Boolean),
        _owned_by("person_id", "people"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("person_id", "folded"),
        sqlite_autoincrement=True,
    )
    table(
        "skill_versions",
        _required("skill_id", _ID),
        _required("version", sa.Integer),
        _required("manifest", sa.JSON),
        _required("digest", sa.Text),
        _required("author", sa.Text),
        _required("reason", sa.Text),
        _required("at", _INSTANT),
        sa.Column("restores", sa.Integer),
        sa.Column("proposal_id", sa.Text),
        _owned_by("skill_id", "skills"),
        sa.PrimaryKeyConstraint("skill_id", "version"),
    )
    table(
        "skill_proposals",
        _required("id", sa.Text),
        _required("skill_id", _ID),
        _required("base_version", sa.Integer),
        _required("manifest", sa.JSON),
        _required("digest", sa.Text),
        _required("author", sa.Text),
        _required("reason", sa.Text),
        _required("at", _INSTANT),
        sa.Column("verdict", sa.Text),
        sa.Column("version", sa.Integer),
        _owned_by("skill_id", "skills"),
        sa.PrimaryKeyConstraint("id"),
    )
    _index("skill_proposals", "skill_id")
    table(
        "skill_contents",
        _required("person_id", _ID),
        _required("sha256", sa.Text),
        _required("size", sa.Integer),
        _required("content", sa.LargeBinary),
        _owned_by("person_id", "people"),
        sa.PrimaryKeyConstraint("person_id", "sha256"),
    )
    table(
        "sign_ins",
        _required("id", sa.Text),
        _required("person_id", _ID),
        _required("form", sa.Text),
        _required("digest", sa.Text),
        sa.Column("key_id", sa.Text),
        _required("created_at", _INSTANT),
        _required("expires_at", _INSTANT),
        sa.Column("ended_at", _INSTANT),
        _owned_by("person_id", "people"),
        _owned_by("key_id", "api_keys"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("digest"),
    )
    _index("sign_ins", "person_id")
    table(
        "kept_figures",
        _required("team_id", _ID),
        _required("predictor", sa.Text),
        _required("stamp", sa.Text),
        _required("body", sa.LargeBinary),
        _owned_by("team_id", "teams"),
        sa.PrimaryKeyConstraint("team_id", "predictor"),
    )
    table(
        "snapshot_spaces",
        _required("id", _ID),
        _required("team_id", _ID),
        _required("space", sa.Text),
        _required("since", sa.BigInteger),
        _required("second", sa.BigInteger),
        _required("skip", sa.Integer),
        sa.Column("revisit", sa.BigInteger),
        _required("imported_at", _INSTANT),
        _owned_by("team_id", "teams"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("team_id", "space"),
        sqlite_autoincrement=True,
    )
    table(
        "seen_votes",
        _required("space_id", _ID),
        _required("vote", sa.Text),
        _required("created", sa.BigInteger),
        _owned_by("space_id", "snapshot_spaces"),
        sa.PrimaryKeyConstraint("space_id", "vote"),
    )
    table(
        "invites",
        _required("id", sa.Text),
        _required("digest", sa.Text),
        _required("team_id", _ID),
        _required("person_id", _ID),
        _required("role", sa.Text),
        sa.Column("inviter_id", _ID),
        sa.Column("key_id", sa.Text),
        _required("expires_at", _INSTANT),
        _owned_by("team_id", "teams"),
        _owned_by("person_id", "people"),
        _owned_by("inviter_id", "people"),
        _owned_by("key_id", "api_keys"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("digest"),
        sa.UniqueConstraint("team_id", "person_id"),
    )
    _index("invites", "person_id")
    table(
        "aliases",
        _required("tenant_id", _ID),
        _required("folded", sa.Text),
        _required("handle", sa.Text),
        _required("person_id", _ID),
        _required("created_at", _INSTANT),
        _owned_by("tenant_id", "tenants"),
        _owned_by("person_id", "people"),
        sa.PrimaryKeyConstraint("tenant_id", "folded"),
    )
    _index("aliases", "person_id")
    table(
        "former_people",
        _required("id", _ID, autoincrement=False),
        _required("handle", sa.Text),
        _required("person_id", _ID),
        _owned_by("person_id", "people"),
        sa.PrimaryKeyConstraint("id"),
    )
    _index("former_people", "person_id")
    table(
        "interview_answers",
        _required("person_id", _ID),
        _required("dilemma", sa.Text),
        _required("question", sa.Text),
        _required("offered", sa.JSON),
        sa.Column("choice", sa.Text),
        sa.Column("taken", sa.Text),
        _required("why", sa.Text),
        _required("quotes", sa.JSON),
        _required("answered_at", _INSTANT),
        _owned_by("person_id", "people"),
        sa.PrimaryKeyConstraint("person_id", "dilemma"),
    )
    table(
        "drafts",
        _required("id", sa.Text),
        _required("person_id", _ID),
        _required("state", sa.Text),
        _required("fingerprint", sa.Text),
        _required("question", sa.Text),
        _required("options", sa.JSON),
        _required("choice", sa.Text),
        _required("rationale", sa.Text),
        _required("revision", sa.Integer),
        _required("filed_at", _INSTANT),
        _required("expires_at", _INSTANT),
        _owned_by("person_id", "people"),
        sa.PrimaryKeyConstraint("id"),
    )
    _index("drafts", "person_id")
    _index("drafts", "expires_at")
    table(
        "private_teams",
        _required("team_id", _ID),
        _required("person_id", _ID),
        _owned_by("team_id", "teams"),
        _owned_by("person_id", "people"),
        sa.PrimaryKeyConstraint("team_id"),
    )
    _index("private_teams", "person_id")
    table(
        "questions",
        _required("id", _ID),
        _required("team_id", _ID),
        sa.Column("asker_id", _ID),
        _required("question", sa.Text),
        _required("options", sa.JSON),
        _required("context", sa.Text),
        sa.Column("category", sa.Text),
        _required("stage", sa.Text),
        _required("asked_at", _INSTANT),
        sa.Column("revealed_at", _INSTANT),
        sa.Column("scenario", sa.Text),
        sa.Column("decision_id", _ID),
        _owned_by("team_id", "teams"),
        sa.ForeignKeyConstraint(["asker_id"], ["people.id"], ondelete="SET NULL"),
        sa.ForeignKeyConstraint(["decision_id"], ["decision_log.id"], ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    _index("questions", "team_id")
    table(
        "sealed_answers",
        _required("question_id", _ID),
        _required("person_id", _ID),
        _required("choice", sa.Text),
        _required("rationale", sa.Text),
        _owned_by("question_id", "questions"),
        _owned_by("person_id", "people"),
        sa.PrimaryKeyConstraint("question_id", "person_id"),
    )
    _index("sealed_answers", "person_id")
    table(
        "contracts",
        _required("tenant_id", _ID),
        _required("id", sa.Text),
        _required("task_id", _ID),
        _required("sha256", sa.Text),
        _required("mode", sa.Text),
        _required("remote", sa.Text),
        _required("approval", sa.Text),
        sa.Column("owner_id", _ID),
        sa.Column("encrypted_text", sa.Text),
        sa.Column("receipt", sa.Text),
        sa.Column("signature", sa.Text),
        sa.Column("sent_at", _INSTANT),
        sa.Column("status", sa.Text),
        _owned_by("tenant_id", "tenants"),
        _owned_by("task_id", "tasks"),
        sa.ForeignKeyConstraint(["owner_id"], ["people.id"], ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("tenant_id", "id"),
    )
    _index("contracts", "task_id")
    _index("contracts", "owner_id")
    table(
        "approval_keys",
        _required("tenant_id", _ID),
        _required("encrypted_key", sa.Text),
        _owned_by("tenant_id", "tenants"),
        sa.PrimaryKeyConstraint("tenant_id"),
    )
    table(
        "retention_periods",
        _required("team_id", _ID),
        sa.Column("outputs", sa.Integer),
        sa.Column("messages", sa.Integer),
        sa.Column("snapshots", sa.Integer),
        _owned_by("team_id", "teams"),
        sa.PrimaryKeyConstraint("team_id"),
    )
    table(
        "rosters",
        _required("team_id", _ID),
        _required("digest", sa.Text),
        _required("roster", sa.Text),
        _owned_by("team_id", "teams"),
        sa.PrimaryKeyConstraint("team_id"),
    )
    table(
        "runtime_manifests",
        _required("team_id", _ID),
        _required("sha256", sa.Text),
        _required("pins", sa.JSON),
        _required("skills", sa.Text),
        sa.Column("rules", sa.Text),
        _required("created_at", _INSTANT),
        sa.Column("passed", sa.Boolean),
        sa.Column("evaluation", sa.Text),
        _owned_by("team_id", "teams"),
        sa.PrimaryKeyConstraint("team_id", "sha256"),
    )
    table(
        "secrets",
        _required("id", _ID),
        _required("team_id", _ID),
        _required("name", sa.Text),
        _required("encrypted_value", sa.Text),
        _required("changed_at", _INSTANT),
        _owned_by("team_id", "teams"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("team_id", "name"),
        sqlite_autoincrement=True,
    )
    table(
        "secret_allowances",
        _required("secret_id", _ID),
        _required("person_id", _ID),
        _owned_by("person_id", "people"),
        _owned_by("secret_id", "secrets"),
        sa.PrimaryKeyConstraint("secret_id", "person_id"),
    )
    table(
        "secret_handles",
        _required("digest", sa.Text),
        _required("team_id", _ID),
        sa.Column("secret_id", _ID),
        _required("name", sa.Text),
        _required("person_id", _ID),
        _required("key_id", sa.Text),
        _required("purpose", sa.Text),
        _required("at", _INSTANT),
        sa.Column("redeemed_at", _INSTANT),
        _owned_by("person_id", "people"),
        sa.ForeignKeyConstraint(["secret_id"], ["secrets.id"], ondelete="SET NULL"),
        _owned_by("team_id", "teams"),
        sa.PrimaryKeyConstraint("digest"),
    )
    _index("secret_handles", "team_id", "at")
    table(
        "agent_messages",
        _required("id", _ID),
        _required("team_id", _ID),
        _required("sender_id", _ID),
        _required("recipient_id", _ID),
        _required("kind", sa.Text),
        _required("text", sa.Text),
        sa.Column("task_id", _ID),
        sa.Column("answers", _ID),
        sa.Column("idempotency_key", sa.Text),
        _required("sent_at", _INSTANT),
        sa.Column("acknowledged_at", _INSTANT),
        _owned_by("recipient_id", "people"),
        _owned_by("sender_id", "people"),
        sa.ForeignKeyConstraint(["task_id"], ["tasks.id"], ondelete="SET NULL"),
        _owned_by("team_id", "teams"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    _index("agent_messages", "answers", where="answers IS NOT NULL")
    _index("agent_messages", "recipient_id", "acknowledged_at")
    _index("agent_messages", "sender_id", "idempotency_key")
    table(
        "fleet_agents",
        _required("team_id", _ID),
        _required("person_id", _ID),
        _required("name", sa.Text),
        _required("digest", sa.Text),
        sa.Column("wanted_manifest", sa.Text),
        _required("health", sa.Text),
        sa.Column("note", sa.Text),
        sa.Column("revision", sa.Text),
        sa.Column("manifest", sa.Text),
        sa.Column("hermes_version", sa.Text),
        sa.Column("model", sa.Text),
        _required("locked_skills", sa.Text),
        sa.Column("task_id", _ID),
        sa.Column("progress_at", _INSTANT),
        sa.Column("seen_at", _INSTANT),
        sa.Column("silent_at", _INSTANT),
        _required("is_failing", sa.Boolean),
        sa.Column("rescue_id", _ID),
        _owned_by("person_id", "people"),
        sa.ForeignKeyConstraint(["rescue_id"], ["tasks.id"], ondelete="SET NULL"),
        _owned_by("team_id", "teams"),
        sa.PrimaryKeyConstraint("team_id", "person_id"),
    )
    _index("fleet_agents", "person_id")
    table(
        "model_usage",
        _required("team_id", _ID),
        _required("run", sa.Text),
        sa.Column("person_id", _ID),
        sa.Column("task_id", _ID),
        sa.Column("model", sa.Text),
        _required("tokens_in", sa.BigInteger),
        _required("tokens_out", sa.BigInteger),
        sa.Column("usd", sa.Float),
        _required("at", _INSTANT),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], ondelete="SET NULL"),
        sa.ForeignKeyConstraint(["task_id"], ["tasks.id"], ondelete="SET NULL"),
        _owned_by("team_id", "teams"),
        sa.PrimaryKeyConstraint("team_id", "run"),
    )
    _index("model_usage", "team_id", "at")
    table(
        "review_holds",
        _required("task_id", _ID),
        _required("attempt", sa.Integer),
        sa.Column("person_id", _ID),
        _required("until", _INSTANT),
        _required("tries", sa.Integer),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], ondelete="SET NULL"),
        _owned_by("task_id", "tasks"),
        sa.PrimaryKeyConstraint("task_id", "attempt"),
    )
    table(
        "rollouts",
        _required("id", _ID),
        _required("team_id", _ID),
        _required("manifest", sa.Text),
        sa.Column("previous", sa.Text),
        _required("canary", sa.Text),
        _required("needs_evaluation", sa.Boolean),
        _required("state", sa.Text),
        _required("paused", sa.Boolean),
        sa.Column("why", sa.Text),
        sa.Column("rescue_id", _ID),
        _required("changed_at", _INSTANT),
        sa.ForeignKeyConstraint(["rescue_id"], ["tasks.id"], ondelete="SET NULL"),
        _owned_by("team_id", "teams"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    _index("rollouts", "team_id", "id")
    table(
        "task_outputs",
        _required("task_id", _ID),
        _required("attempt", sa.Integer),
        _required("encrypted_text", sa.Text),
        _owned_by("task_id", "tasks"),
        sa.PrimaryKeyConstraint("task_id", "attempt"),
    )
    table(
        "erasures",
        _required("tenant_id", _ID),
        _required("digest", sa.Text),
        _owned_by("tenant_id", "tenants"),
        sa.PrimaryKeyConstraint("tenant_id", "digest"),
    )
    table(
        "audit_head",
        _required("id", sa.Integer, autoincrement=False),
        _required("seq", _ID),
        _required("hash", sa.Text),
        sa.PrimaryKeyConstraint("id"),
    )
