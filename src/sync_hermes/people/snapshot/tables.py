from sqlalchemy import BigInteger, Column, Integer, Table, Text, UniqueConstraint

from sync_hermes.core.schema import Id, Instant, metadata, owned_by

# The columns from `since` to `revisit` are a `Cursor`.
snapshot_spaces = Table(
    "snapshot_spaces",
    metadata,
    Column("id", Id, primary_key=True),
    owned_by("team_id", "teams"),
    Column("space", Text, nullable=False),
    Column("since", BigInteger, nullable=False),
    Column("second", BigInteger, nullable=False),
    Column("skip", Integer, nullable=False),
    Column("revisit", BigInteger),
    Column("imported_at", Instant, nullable=False),
    UniqueConstraint("team_id", "space"),
    sqlite_autoincrement=True,
)

# Votes that were already processed, kept while a later import can meet them again.
seen_votes = Table(
    "seen_votes",
    metadata,
    owned_by("space_id", "snapshot_spaces", primary_key=True),
    Column("vote", Text, primary_key=True),
    Column("created", BigInteger, nullable=False),
)
