from sqlalchemy import JSON, Column, Float, Index, Integer, Table, Text

from sync_hermes.core.schema import Instant, metadata, owned_by

# A confirmed or discarded draft keeps only digests, so that it is not filed again.
drafts = Table(
    "drafts",
    metadata,
    Column("id", Text, primary_key=True),
    owned_by("person_id", "people"),
    Column("state", Text, nullable=False),
    Column("fingerprint", Text, nullable=False),
    Column("question", Text, nullable=False),
    Column("options", JSON, nullable=False),
    Column("choice", Text, nullable=False),
    Column("rationale", Text, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("filed_at", Instant, nullable=False),
    Column("expires_at", Instant, nullable=False),
    Column("edited_fingerprint", Text),  # Of the wording in which it was confirmed.
    # The rest is set only for a draft from a chat history.
    Column("source", Text),
    Column("decided_at", Instant),
    Column("usefulness", Float),
    Index(None, "person_id"),
    Index(None, "expires_at"),
)
