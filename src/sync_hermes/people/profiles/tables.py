from sqlalchemy import Boolean, Column, Index, LargeBinary, Table, Text

from sync_hermes.core.schema import Instant, metadata, owned_by

profiles = Table(
    "profiles",
    metadata,
    owned_by("person_id", "people", primary_key=True),
    Column("revision", Text, nullable=False),  # A digest of the body.
    Column("body", LargeBinary, nullable=False),  # JSON, ready to send.
)

feedback = Table(
    "feedback",
    metadata,
    Column("read_id", Text, primary_key=True),
    owned_by("person_id", "people"),
    Column("useful", Boolean, nullable=False),
    Column("comment", Text),
    Column("given_at", Instant, nullable=False),
    Index(None, "person_id", "given_at"),
)
