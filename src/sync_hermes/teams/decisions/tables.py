from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Date,
    Float,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
)

from sync_hermes.core.schema import Id, Instant, metadata, optional_reference, owned_by

meetings = Table(
    "meetings",
    metadata,
    Column("id", Id, primary_key=True),
    owned_by("team_id", "teams"),
    Column("digest", Text, nullable=False),  # A hash of the words, whatever the file's layout.
    Column("title", Text, nullable=False),
    Column("held_on", Date, nullable=False),
    Column("captured_at", Instant, nullable=False),
    Column("encrypted_transcript", Text),  # Null after the team's retention period.
    UniqueConstraint("team_id", "digest"),
    sqlite_autoincrement=True,
)

captures = Table(
    "captures",
    metadata,
    Column("id", Id, primary_key=True),
    owned_by("team_id", "teams"),
    Column("source", Text, nullable=False),  # Identifies the input, to detect repeats.
    optional_reference("requester_id", "people"),
    Column("encrypted_work", Text),  # The state for the next step. Null once it has ended.
    Column("steps", Integer, nullable=False),
    Column("report", JSON, nullable=False),
    Column("error", Text),
    # The number of requests that have not been withdrawn.
    Column("askers", Integer, nullable=False, server_default="1"),
    Column("given_up", Boolean, nullable=False),
    Column("created_at", Instant, nullable=False),
    Column("started_at", Instant, nullable=False),  # When it was last requested.
    UniqueConstraint("team_id", "source"),
    sqlite_autoincrement=True,
)

decision_log = Table(
    "decision_log",
    metadata,
    Column("id", Id, primary_key=True),
    owned_by("team_id", "teams"),
    optional_reference("meeting_id", "meetings"),
    Column("standing", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("rationale", Text, nullable=False),
    Column("alternatives", JSON, nullable=False),
    Column("due_on", Date),
    Column("category", Text),
    Column("decided_on", Date, nullable=False),
    Column("route", Text),
    Column("quote", Text),
    Column("lines", JSON, nullable=False),
    Column("confidence", Float),
    Column("doubt", Text),
    optional_reference("superseded_by", "decision_log"),
    Column("vector", LargeBinary, nullable=False),  # Little-endian float16.
    Index(None, "team_id", "decided_on"),
    Index(None, "meeting_id"),
    sqlite_autoincrement=True,
)

decision_participants = Table(
    "decision_participants",
    metadata,
    owned_by("decision_id", "decision_log", primary_key=True),
    Column("part", Text, primary_key=True),
    Column("folded", Text, primary_key=True),  # The folded name, as in `speakers`.
    Column("name", Text, nullable=False),
    optional_reference("person_id", "people"),
    Index(None, "person_id"),
)

decision_revisions = Table(
    "decision_revisions",
    metadata,
    Column("id", Id, primary_key=True),
    owned_by("decision_id", "decision_log"),
    Column("at", Instant, nullable=False),
    optional_reference("by_id", "people"),
    Column("before", JSON, nullable=False),
    Index(None, "decision_id"),
)

decision_outcomes = Table(
    "decision_outcomes",
    metadata,
    Column("id", Id, primary_key=True),
    owned_by("decision_id", "decision_log"),
    Column("at", Instant, nullable=False),
    optional_reference("by_id", "people"),
    Column("outcome", Text, nullable=False),
    Column("note", Text, nullable=False),
    Index(None, "decision_id"),
)

speakers = Table(
    "speakers",
    metadata,
    owned_by("team_id", "teams", primary_key=True),
    Column("folded", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("address", Text),
    optional_reference("person_id", "people"),
    # Set by an admin, which overrides automatic matching.
    Column("settled", Boolean, nullable=False),
)

meeting_settings = Table(
    "meeting_settings",
    metadata,
    owned_by("team_id", "teams", primary_key=True),
    Column("keep_days", Integer, nullable=False),
)

fathom_connections = Table(
    "fathom_connections",
    metadata,
    owned_by("team_id", "teams", primary_key=True),
    Column("hook", Text, nullable=False, unique=True),
    Column("encrypted_key", Text, nullable=False),
    Column("encrypted_secret", Text),
)
