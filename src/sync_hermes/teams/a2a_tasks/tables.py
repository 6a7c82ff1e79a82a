from sqlalchemy import Column, ForeignKey, Index, Table, Text, UniqueConstraint

from sync_hermes.core.schema import Id, Instant, metadata, owned_by, partial_index

WAITS_FOR_CAPTURE = "capture_id IS NOT NULL"
IS_WATCHED = "noticed_at IS NOT NULL"

inquiries = Table(
    "inquiries",
    metadata,
    Column("id", Text, primary_key=True),
    owned_by("person_id", "people"),
    owned_by("task_id", "tasks"),  # The ledger task, which holds the state.
    Column("context_id", Text, nullable=False),
    Column("capture_id", Id),  # Set only while the task waits for that capture.
    Column("encrypted_content", Text, nullable=False),
    Column("expires_at", Instant, nullable=False),
    Index(None, "person_id", "context_id"),
    Index(None, "expires_at"),
    partial_index("ix_inquiries_capture", "capture_id", where=WAITS_FOR_CAPTURE),
)

# The teams whose data an A2A task may hold.
inquiry_teams = Table(
    "inquiry_teams",
    metadata,
    Column("inquiry_id", Text, ForeignKey("inquiries.id", ondelete="CASCADE"), primary_key=True),
    Column("team_id", Id, primary_key=True),
)

pushes = Table(
    "pushes",
    metadata,
    Column("number", Id, primary_key=True),
    Column("inquiry_id", Text, ForeignKey("inquiries.id", ondelete="CASCADE"), nullable=False),
    Column("id", Text, nullable=False),
    Column("encrypted_webhook", Text, nullable=False),
    # When the last queued change happened. Null once the final change is queued.
    Column("noticed_at", Instant),
    UniqueConstraint("inquiry_id", "id"),
    partial_index("ix_pushes_watched", "noticed_at", where=IS_WATCHED),
    sqlite_autoincrement=True,
)
