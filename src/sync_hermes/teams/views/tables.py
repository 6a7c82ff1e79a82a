from sqlalchemy import Column, Index, Integer, LargeBinary, Table, Text

from sync_hermes.core.schema import Id, metadata, owned_by

team_views = Table(
    "team_views",
    metadata,
    owned_by("team_id", "teams", primary_key=True),
    Column("name", Text, primary_key=True),  # The view and its filter.
    Column("revision", Id, nullable=False),  # The team's revision when it was computed.
    Column("body", LargeBinary, nullable=False),
)

preferences = Table(
    "delegation_preferences",
    metadata,
    owned_by("team_id", "teams", primary_key=True),
    owned_by("person_id", "people", primary_key=True),
    Column("folded", Text, primary_key=True),  # The folded category. Empty for all categories.
    owned_by("delegate_id", "people", primary_key=True),
    Column("category", Text),
    Column("rank", Integer, nullable=False),
    Index(None, "person_id"),
    Index(None, "delegate_id"),
)
