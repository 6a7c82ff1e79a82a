from sqlalchemy import JSON, Boolean, Column, Index, Integer, Table, Text

from sync_hermes.core.schema import Id, Instant, metadata, owned_by

editions = Table(
    "editions",
    metadata,
    owned_by("team_id", "teams", primary_key=True),
    Column("number", Integer, nullable=False),  # No member can raise it alone.
    Column("published_at", Instant),  # When the published votes last changed.
    Column("due_since", Instant),  # When enough votes began to wait for a new edition.
)

# A row stays when a member changes or deletes the choice. Otherwise the change in that member's
# agreement with each colleague would reveal the colleague's vote.
published_votes = Table(
    "published_votes",
    metadata,
    owned_by("scenario_id", "scenarios", primary_key=True),
    owned_by("person_id", "people", primary_key=True),
    Column("choice_id", Id, nullable=False),  # Negative for a row that was pending from the start.
    Column("choice", Text),  # Null for a written-in answer that no choice has any longer.
    Column("decided_at", Instant, nullable=False),
    Column("dated", Boolean, nullable=False),
    Column("recorded_at", Instant, nullable=False),
    # The choice used to compare people. It keeps the old value while a change would reveal votes.
    Column("compared", Text),
    Column("batch", Text),  # People are compared within a batch. Null counts in totals only.
    Index(None, "person_id"),
)

# The details that team views filter and group by. They are published copies, because a change to
# one scenario's details would reveal its votes.
published_scenarios = Table(
    "published_scenarios",
    metadata,
    owned_by("scenario_id", "scenarios", primary_key=True),
    Column("category", Text),
    Column("began", Instant),  # The date of its first dated choice.
    Column("options", JSON, nullable=False),  # The stated options.
)
