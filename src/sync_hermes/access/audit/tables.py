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
    # Only profile reads are looked up by id, for feedback, so only they are indexed.
    partial_index("ix_audit_log_reads", "id", where=IS_PROFILE_READ, unique=True),
)

# One row, with the number and hash of the log's last entry.
audit_head = Table(
    "audit_head",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("seq", Id, nullable=False),
    Column("hash", Text, nullable=False),
)

# People who were merged into another. The log needs their handles even after an alias is dropped.
former_people = Table(
    "former_people",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("handle", Text, nullable=False),
    owned_by("person_id", "people"),
    Index(None, "person_id"),
)
