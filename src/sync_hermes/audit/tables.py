from sqlalchemy import Column, Index, Integer, Table, Text

from sync_hermes.core.schema import Id, Instant, metadata, owned_by, partial_index

IS_PROFILE_READ = "operation = 'get_profile'"

# No foreign keys: a row outlives the person, team or key that it names.
audit_log = Table(
    "audit_log",
    metadata,
    Column("seq", Id, primary_key=True),
    Column("id", Text, nullable=False),
    Column("at", Instant, nullable=False),
    Column("surface", Text, nullable=False),
    Column("operation", Text, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("tenant_id", Id),
    Column("caller_kind", Text, nullable=False),
    Column("caller_id", Id),
    Column("key_id", Text),
    Column("person_id", Id),
    Column("team_id", Id),
    Column("object_id", Text),
    Column("service_key_id", Text),
    Column("hash", Text),
    # Only a read is looked up by its id, for feedback. Every other call is spared an index.
    partial_index("ix_audit_log_reads", "id", where=IS_PROFILE_READ, unique=True),
)

# One row: the log's last.
audit_head = Table(
    "audit_head",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("seq", Id, nullable=False),
    Column("hash", Text, nullable=False),
)

# Those who were merged into another. The log goes on naming them, also once their alias is dropped.
former_people = Table(
    "former_people",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("handle", Text, nullable=False),
    owned_by("person_id", "people"),
    Index(None, "person_id"),
)
