from sqlalchemy import JSON, Boolean, Column, Index, Table, Text, UniqueConstraint, false

from sync_hermes.core.ids import sha256_of_text
from sync_hermes.core.schema import Id, Instant, metadata, owned_by


def digest_of_ref(ref: str) -> str:
    return sha256_of_text(ref)


scenarios = Table(
    "scenarios",
    metadata,
    Column("id", Id, primary_key=True),
    owned_by("team_id", "teams"),
    Column("ref", Text, nullable=False),  # The id that the team knows it by.
    # Indexed in place of `ref`, which can be a whole question.
    Column("ref_digest", Text, nullable=False),
    Column("question", Text),
    Column("context", Text, nullable=False),
    Column("category", Text),
    Column("options", JSON, nullable=False),  # The stated options, without written-in answers.
    UniqueConstraint("team_id", "ref_digest"),
    sqlite_autoincrement=True,
)

choices = Table(
    "choices",
    metadata,
    Column("id", Id, primary_key=True),
    owned_by("scenario_id", "scenarios"),
    owned_by("person_id", "people"),
    Column("choice", Text, nullable=False),
    Column("first_choice", Text),
    Column("rationale", Text, nullable=False),
    # The handles of those who changed this person's mind. They need not be in `people`.
    Column("moved_by", JSON, nullable=False),
    Column("decided_at", Instant, nullable=False),
    Column("dated", Boolean, nullable=False),
    Column("recorded_at", Instant, nullable=False),
    # A person's id, or null for the operator. It stays after an erasure.
    Column("recorded_by", Id),
    # An admin recorded it for someone who has never had a key or a session. It becomes pending when
    # they get one.
    Column("unaccepted", Boolean, nullable=False, server_default=false()),
    UniqueConstraint("scenario_id", "person_id"),
    Index(None, "person_id", "decided_at"),
    sqlite_autoincrement=True,
)

# A marker for each deleted choice, so that an import can skip its row. It holds no text.
deleted_choices = Table(
    "deleted_choices",
    metadata,
    owned_by("team_id", "teams", primary_key=True),
    owned_by("person_id", "people", primary_key=True),
    Column("ref_digest", Text, primary_key=True),
    Column("up_to", Instant, nullable=False),  # A row that is dated later is a new decision.
)

# Choices that an admin recorded for someone who must accept them. They have their own table, so no
# query counts them by mistake. Each repeats its scenario's text, which may not be stored yet.
pending_choices = Table(
    "pending_choices",
    metadata,
    Column("id", Id, primary_key=True),
    owned_by("team_id", "teams"),
    owned_by("person_id", "people"),
    Column("ref", Text, nullable=False),
    Column("ref_digest", Text, nullable=False),
    Column("question", Text),
    Column("context", Text, nullable=False),
    Column("category", Text),
    Column("options", JSON, nullable=False),
    Column("choice", Text, nullable=False),
    Column("first_choice", Text),
    Column("rationale", Text, nullable=False),
    Column("moved_by", JSON, nullable=False),
    Column("decided_at", Instant, nullable=False),
    Column("dated", Boolean, nullable=False),
    Column("recorded_at", Instant, nullable=False),
    Column("recorded_by", Id, nullable=False),
    UniqueConstraint("team_id", "ref_digest", "person_id"),
    Index(None, "person_id"),
    sqlite_autoincrement=True,
)

# A hash of each pending choice that was accepted or declined, so that nobody is asked twice.
settled_choices = Table(
    "settled_choices",
    metadata,
    owned_by("person_id", "people", primary_key=True),
    owned_by("team_id", "teams", primary_key=True),
    Column("digest", Text, primary_key=True),
)

sources = Table(
    "sources",
    metadata,
    Column("id", Id, primary_key=True),
    owned_by("tenant_id", "tenants"),
    owned_by("team_id", "teams"),
    Column("name", Text, nullable=False),
    Column("folded", Text, nullable=False),
    Column("encrypted_url", Text, nullable=False),
    Column("query", Text, nullable=False),
    Column("date_order", Text),
    Column("pulled_at", Instant),
    UniqueConstraint("tenant_id", "folded"),
    sqlite_autoincrement=True,
)

pulled_rows = Table(
    "pulled_rows",
    metadata,
    owned_by("source_id", "sources", primary_key=True),
    Column("fingerprint", Text, primary_key=True),
)
