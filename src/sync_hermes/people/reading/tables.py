from sqlalchemy import JSON, Column, Index, Table, Text

from sync_hermes.core.schema import Instant, metadata, owned_by

# Tasks that wait for an answer. A row holds ids and digests, and none of the text.
readings = Table(
    "readings",
    metadata,
    Column("id", Text, primary_key=True),
    owned_by("person_id", "people"),
    Column("kind", Text, nullable=False),
    Column("subject", JSON, nullable=False),
    Column("started_at", Instant, nullable=False),
    Index(None, "person_id"),
)
