from sqlalchemy import JSON, Boolean, Column, Index, Table, Text, UniqueConstraint

from sync_hermes.core.schema import Id, Instant, metadata, owned_by

scenarios = Table(
    "scenarios",
    metadata,
    Column("id", Id, primary_key=True),
    owned_by("team_id", "teams"),
    Column("ref", Text, nullable=False),  # The id that the team knows it by.
    Column("ref_digest", Text, nullable=False),  # A whole question is too long for an index.
    Column("question", Text),
    Column("context", Text, nullable=False),
    Column("category", Text),
    Column("options", JSON, nullable=False),  # Only those stated.
    UniqueConstraint("team_id", "ref_digest"),
    sqlite_autoincrement=True,
)

choices = Table(
    "choices",
    metadata,
    Column("id", Id, primary_key=True),
    owned_by("scenario_id", "scenarios"),
    owned_by("person_id", "people"),
    Column("choice", Text, nullable=False),
    Column("first_choice", Text),
    Column("rationale", Text, nullable=False),
    Column("moved_by", JSON, nullable=False),  # Handles, which need not be anyone's yet.
    Column("decided_at", Instant, nullable=False),
    Column("dated", Boolean, nullable=False),
    Column("recorded_at", Instant, nullable=False),
    Column("recorded_by", Id),  # A person's id. As in the audit log, it outlives them.
    UniqueConstraint("scenario_id", "person_id"),
    Index(None, "person_id", "decided_at"),
    sqlite_autoincrement=True,
)

sources = Table(
    "sources",
    metadata,
    Column("id", Id, primary_key=True),
    owned_by("tenant_id", "tenants"),
    owned_by("team_id", "teams"),
    Column("name", Text, nullable=False),
    Column("folded", Text, nullable=False),
    Column("encrypted_url", Text, nullable=False),
    Column("query", Text, nullable=False),
    Column("date_order", Text),
    Column("pulled_at", Instant),
    UniqueConstraint("tenant_id", "folded"),
    sqlite_autoincrement=True,
)

pulled_rows = Table(
    "pulled_rows",
    metadata,
    owned_by("source_id", "sources", primary_key=True),
    Column("fingerprint", Text, primary_key=True),
)
