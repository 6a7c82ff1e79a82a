from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ForeignKey,
    Index,
    Integer,
    Table,
    Text,
    UniqueConstraint,
    false,
)

from sync_hermes.core.schema import Id, Instant, metadata, owned_by


def _named_table(name: str, *more: Column[Any]) -> Table:
    # Ids are never reused, since the audit log still refers to a row after it is deleted.
    return Table(
        name,
        metadata,
        Column("id", Id, primary_key=True),
        owned_by("tenant_id", "tenants"),
        Column("handle", Text, nullable=False),
        Column("folded", Text, nullable=False),
        Column("created_at", Instant, nullable=False),
        *more,
        UniqueConstraint("tenant_id", "folded"),
        sqlite_autoincrement=True,
    )


tenants = Table(
    "tenants",
    metadata,
    Column("id", Id, primary_key=True),
    Column("handle", Text, nullable=False),
    Column("folded", Text, nullable=False, unique=True),
    Column("created_at", Instant, nullable=False),
    sqlite_autoincrement=True,
)

people = _named_table(
    "people",
    # Of being named in views.
    Column("opted_out", Boolean, nullable=False, server_default=false()),
    # The admin whose invite gave the person this handle. It is cleared when the operator verifies
    # the handle. It is not a foreign key, so it outlives that admin.
    Column("invited_by", Id),
)

teams = _named_table(
    "teams",
    Column("views_closed", Boolean, nullable=False, server_default=false()),
    Column(
        "revision", Id, nullable=False, server_default="0"
    ),  # Rises when its views would change.
)

# The former handles of people whom the operator merged. They apply in the whole tenant.
aliases = Table(
    "aliases",
    metadata,
    owned_by("tenant_id", "tenants", primary_key=True),
    Column("folded", Text, primary_key=True),
    Column("handle", Text, nullable=False),
    owned_by("person_id", "people"),
    Column("created_at", Instant, nullable=False),
    Index(None, "person_id"),
)

# The former handles of people whom an admin merged. Each applies in one team.
team_aliases = Table(
    "team_aliases",
    metadata,
    owned_by("team_id", "teams", primary_key=True),
    Column("folded", Text, primary_key=True),
    Column("handle", Text, nullable=False),
    owned_by("person_id", "people"),
    Column("created_at", Instant, nullable=False),
    Index(None, "person_id"),
)

members = Table(
    "members",
    metadata,
    owned_by("team_id", "teams", primary_key=True),
    owned_by("person_id", "people", primary_key=True),
    Column("role", Text, nullable=False),
    Column("joined_at", Instant, nullable=False),
    Index(None, "person_id"),
)

# People who left a team or were removed from it. An import does not put them back.
former_members = Table(
    "former_members",
    metadata,
    owned_by("team_id", "teams", primary_key=True),
    owned_by("person_id", "people", primary_key=True),
    Index(None, "person_id"),
)

grants = Table(
    "grants",
    metadata,
    owned_by("team_id", "teams", primary_key=True),
    owned_by("person_id", "people", primary_key=True),
    Column("granted_at", Instant, nullable=False),
    Column("expires_at", Instant),
    Index(None, "person_id"),
)

keys = Table(
    "api_keys",
    metadata,
    Column("id", Text, primary_key=True),
    owned_by("person_id", "people"),
    Column("digest", Text, nullable=False, unique=True),
    Column("kind", Text, nullable=False),
    Column("scopes", Text, nullable=False),  # Split by spaces.
    Column("label", Text),
    Column("created_at", Instant, nullable=False),
    Column("revoked_at", Instant),
    Index(None, "person_id"),
)

sign_ins = Table(
    "sign_ins",
    metadata,
    Column("id", Text, primary_key=True),
    owned_by("person_id", "people"),
    Column("form", Text, nullable=False),  # A link, or a session.
    Column("digest", Text, nullable=False, unique=True),
    Column("key_id", Text, ForeignKey("api_keys.id", ondelete="CASCADE")),
    Column("created_at", Instant, nullable=False),
    Column("expires_at", Instant, nullable=False),
    Column("ended_at", Instant),
    Index(None, "person_id"),
)

# A row is deleted when its invite is accepted, withdrawn or replaced.
invites = Table(
    "invites",
    metadata,
    Column("id", Text, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),
    owned_by("team_id", "teams"),
    owned_by("person_id", "people"),
    Column("role", Text, nullable=False),
    Column("inviter_id", Id, ForeignKey("people.id", ondelete="CASCADE")),  # None: the operator.
    Column("key_id", Text, ForeignKey("api_keys.id", ondelete="CASCADE")),
    Column("expires_at", Instant, nullable=False),
    UniqueConstraint("team_id", "person_id"),
    Index(None, "person_id"),
)

orchestrators = Table(
    "orchestrators",
    metadata,
    Column("id", Text, primary_key=True),
    owned_by("tenant_id", "tenants"),
    Column("digest", Text, nullable=False, unique=True),
    Column("url", Text, nullable=False),
    Column("created_at", Instant, nullable=False),
    Column("revoked_at", Instant),
)

rate_windows = Table(
    "rate_windows",
    metadata,
    Column("bucket", Text, primary_key=True),
    Column("ends_at_ms", BigInteger, nullable=False),
    Column("calls", Integer, nullable=False),
)

erasures = Table(
    "erasures",
    metadata,
    owned_by("tenant_id", "tenants", primary_key=True),
    Column("digest", Text, primary_key=True),
)

# Erased names that referred to the person in one team only.
team_erasures = Table(
    "team_erasures",
    metadata,
    owned_by("team_id", "teams", primary_key=True),
    Column("digest", Text, primary_key=True),
)
