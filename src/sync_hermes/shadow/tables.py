from sqlalchemy import JSON, Boolean, Column, ForeignKey, Index, Integer, LargeBinary, Table, Text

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
    # These four repeat the choice's, for the indexes.
    Column("team_id", Id, nullable=False),
    Column("person_id", Id, nullable=False),
    Column("scenario_id", Id, nullable=False),
    Column("decided_at", Instant, nullable=False),
    Column("context_id", Id, ForeignKey("personal_contexts.id", ondelete="CASCADE")),
    Column("options", JSON, nullable=False),
    Column("tally", JSON, nullable=False),  # Teammates' earlier votes for each option.
    Column("clues", LargeBinary, nullable=False),  # Our own model's, in little-endian float16.
    Column("block", Text),  # What an LLM was told of the person.
    Column("predictions", JSON, nullable=False),  # Each condition: a probability for each option.
    Column("taken", Integer),  # Null where the choice was none of the options.
    Index(None, "team_id", "decided_at", "choice_id", "predictor"),  # A count reads no row.
    Index(None, "person_id"),
    partial_index("ix_snapshots_context", "context_id", where="context_id IS NOT NULL"),
)

replays = Table(
    "replays",
    metadata,
    owned_by("team_id", "teams", primary_key=True),
    Column("stale_from", Instant),  # Snapshots from then on no longer match the choices.
    Column("generation", Integer, nullable=False),  # Rises when snapshots are dropped.
    Column("pruned_before", Instant),  # Older choices have no snapshot, and get none again.
)

kept_figures = Table(
    "kept_figures",
    metadata,
    owned_by("team_id", "teams", primary_key=True),
    Column("predictor", Text, primary_key=True),
    Column("stamp", Text, nullable=False),  # Of the snapshots that they were computed from.
    Column("body", LargeBinary, nullable=False),
)
