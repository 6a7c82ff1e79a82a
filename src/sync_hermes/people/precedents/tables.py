"""Data that speeds up the search. All of it can be derived again from the choices."""

from sqlalchemy import Column, LargeBinary, Table, Text

from sync_hermes.core.schema import metadata, owned_by

# Keyed by a digest of the text that was embedded, so a reason that changes gets a new row.
reason_vectors = Table(
    "reason_vectors",
    metadata,
    owned_by("person_id", "people", primary_key=True),
    Column("digest", Text, primary_key=True),
    Column("vector", LargeBinary, nullable=False),  # Little-endian float16.
)

# Changes with any of the person's decisions. It tells each process when its index is out of date.
history_revisions = Table(
    "history_revisions",
    metadata,
    owned_by("person_id", "people", primary_key=True),
    Column("revision", Text, nullable=False),
)
