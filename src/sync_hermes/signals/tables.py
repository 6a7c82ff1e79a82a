"""What was read from the texts. All of it can be read again from the choices."""

from sqlalchemy import JSON, Column, Float, ForeignKeyConstraint, Index, LargeBinary, Table, Text

from sync_hermes.core.schema import Id, metadata, owned_by

reasons = Table(
    "reasons",
    metadata,
    Column("scenario_id", Id, primary_key=True),
    Column("person_id", Id, primary_key=True),
    Column("signal", Text, primary_key=True),
    Column("quote", Text, nullable=False),
    Column("strength", Float, nullable=False),
    ForeignKeyConstraint(
        ["scenario_id", "person_id"],
        ["choices.scenario_id", "choices.person_id"],
        ondelete="CASCADE",
    ),
    Index(None, "person_id"),
)

scenario_readings = Table(
    "scenario_readings",
    metadata,
    owned_by("scenario_id", "scenarios", primary_key=True),
    Column("category", Text),  # Inferred. A stated one is on the scenario.
    Column("vector", LargeBinary, nullable=False),  # Little-endian float16.
    Column("stances", JSON, nullable=False),  # Each option: the signals that it stands for.
)
