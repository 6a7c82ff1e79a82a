from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
)

from sync_hermes.core.schema import Id, Instant, metadata, owned_by

skills = Table(
    "skills",
    metadata,
    Column("id", Id, primary_key=True),
    owned_by("person_id", "people"),
    Column("name", Text, nullable=False),
    Column("folded", Text, nullable=False),
    Column("category", Text),
    Column("version", Integer, nullable=False),  # The latest. 0 while it is only proposed.
    Column("digest", Text, nullable=False),  # The hash of that version's manifest.
    Column("locked", Boolean, nullable=False),
    Column("learns", Boolean, nullable=False),
    UniqueConstraint("person_id", "folded"),
    sqlite_autoincrement=True,
)

# Append-only.
versions = Table(
    "skill_versions",
    metadata,
    owned_by("skill_id", "skills", primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("manifest", JSON, nullable=False),
    Column("digest", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("at", Instant, nullable=False),
    Column("restores", Integer),
    Column("proposal_id", Text),
)

proposals = Table(
    "skill_proposals",
    metadata,
    Column("id", Text, primary_key=True),
    owned_by("skill_id", "skills"),
    Column("base_version", Integer, nullable=False),
    Column("manifest", JSON, nullable=False),
    Column("digest", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("at", Instant, nullable=False),
    Column("verdict", Text),
    Column("version", Integer),
    Index(None, "skill_id"),
)

# A file that many versions share is kept once.
contents = Table(
    "skill_contents",
    metadata,
    owned_by("person_id", "people", primary_key=True),
    Column("sha256", Text, primary_key=True),
    Column("size", Integer, nullable=False),
    Column("content", LargeBinary, nullable=False),
)
