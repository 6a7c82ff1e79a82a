from sqlalchemy import Boolean, Column, ForeignKey, Index, LargeBinary, Table, Text

from sync_hermes.core.schema import Instant, metadata, owned_by

# A dropped principle keeps its row, so that it is not proposed again.
principles = Table(
    "principles",
    metadata,
    Column("id", Text, primary_key=True),
    owned_by("person_id", "people"),
    Column("text", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("stated", Boolean, nullable=False),
    # The embedding of its first wording, so that a reworded proposal is not proposed again.
    Column("vector", LargeBinary, nullable=False),
    Column("created_at", Instant, nullable=False),
    Column("confirmed_at", Instant),  # Choices recorded from then on are judged against it.
    Column("holds_from", Instant),  # Choices dated before this are not judged against it.
    Column("reviewed_at", Instant),  # When the person last confirmed it.
    Index(None, "person_id"),
)

judgments = Table(
    "judgments",
    metadata,
    Column("principle_id", Text, ForeignKey("principles.id", ondelete="CASCADE"), primary_key=True),
    owned_by("choice_id", "choices", primary_key=True),
    Column("choice", Text, nullable=False),  # The option when judged. The choice may change later.
    Column("verdict", Text, nullable=False),
    Column("quote", Text, nullable=False),
    Column("judged_by", Text, nullable=False),
    Column("judged_at", Instant, nullable=False),
    Index(None, "choice_id"),
)

# The choices that a model has read for principles, each with a digest of its text at the time.
reflected_choices = Table(
    "reflected_choices",
    metadata,
    owned_by("choice_id", "choices", primary_key=True),
    Column("digest", Text, nullable=False),
)
