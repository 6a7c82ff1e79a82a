from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    false,
)

from sync_hermes.api.evaluation import OWN_AGENT
from sync_hermes.core.schema import Id, Instant, metadata, owned_by, partial_index

contexts = Table(
    "personal_contexts",
    metadata,
    Column("id", Id, primary_key=True),
    owned_by("person_id", "people"),
    Column("encrypted_text", Text, nullable=False),
    Column("set_at", Instant, nullable=False),
    Column("past", Boolean, nullable=False),
    Index(None, "person_id"),
    sqlite_autoincrement=True,
)

snapshots = Table(
    "snapshots",
    metadata,
    owned_by("choice_id", "choices", primary_key=True),
    Column("predictor", Text, primary_key=True),
    # These four are copied from the choice, for the indexes.
    Column("team_id", Id, nullable=False),
    Column("person_id", Id, nullable=False),
    Column("scenario_id", Id, nullable=False),
    Column("decided_at", Instant, nullable=False),
    Column("context_id", Id, ForeignKey("personal_contexts.id", ondelete="CASCADE")),
    Column("options", JSON, nullable=False),
    Column("tally", JSON, nullable=False),  # Teammates' earlier votes for each option.
    # The built-in model's features, in little-endian float16.
    Column("clues", LargeBinary, nullable=False),
    Column("predictions", JSON, nullable=False),  # For each condition, each option's probability.
    Column("taken", Integer),  # The chosen option's index. Null if the choice was none of them.
    # The agent's memory may be newer than the choice. For a stored context, the dates tell.
    Column("in_hindsight", Boolean, nullable=False, server_default=false()),
    # Covers the count of snapshots.
    Index(None, "team_id", "decided_at", "choice_id", "predictor"),
    Index(None, "person_id"),
    partial_index("ix_snapshots_context", "context_id", where="context_id IS NOT NULL"),
)

# An agent's snapshots use no colleague's vote and cost their person money, so replays keep them.
IS_BY_AGENT = snapshots.c.predictor.startswith(f"{OWN_AGENT}:")

replays = Table(
    "replays",
    metadata,
    owned_by("team_id", "teams", primary_key=True),
    Column("stale_from", Instant),  # Snapshots from this date on are out of date.
    Column("generation", Integer, nullable=False),  # Rises when snapshots are dropped.
    Column("pruned_before", Instant),  # Older choices have no snapshot, and get none again.
)

kept_figures = Table(
    "kept_figures",
    metadata,
    owned_by("team_id", "teams", primary_key=True),
    Column("predictor", Text, primary_key=True),
    # The `Stamp` of the snapshots that they were computed from.
    Column("stamp", Text, nullable=False),
    Column("body", LargeBinary, nullable=False),
)

# The figures shown to callers with a key. They stay fixed until the team's next edition.
published_figures = Table(
    "published_figures",
    metadata,
    owned_by("team_id", "teams", primary_key=True),
    Column("predictor", Text, primary_key=True),
    Column("edition", Integer, nullable=False),
    Column("body", LargeBinary, nullable=False),
)
