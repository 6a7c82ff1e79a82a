"""What was read from the texts, which can be read again, and what people corrected in it."""

from sqlalchemy import JSON, Column, Float, ForeignKeyConstraint, Index, LargeBinary, Table, Text

from sync_hermes.core.schema import Id, Instant, metadata, owned_by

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

# Each keeps its dilemma as it was put, so that it outlasts a rewording.
interview_answers = Table(
    "interview_answers",
    metadata,
    owned_by("person_id", "people", primary_key=True),
    Column("dilemma", Text, primary_key=True),
    Column("question", Text, nullable=False),
    Column("offered", JSON, nullable=False),  # The signals that its options stood for.
    Column("choice", Text),  # With `taken`, null where the dilemma was skipped.
    Column("taken", Text),
    Column("why", Text, nullable=False),
    Column("quotes", JSON, nullable=False),  # By signal: a span of the why, and its strength.
    Column("answered_at", Instant, nullable=False),
)

disputes = Table(
    "disputes",
    metadata,
    owned_by("person_id", "people", primary_key=True),
    Column("signal", Text, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("note", Text),
    Column("made_at", Instant, nullable=False),
)

# A withdrawal has a row for each choice that held its sentence, and each row goes with its choice.
withdrawals = Table(
    "withdrawals",
    metadata,
    Column("id", Text, primary_key=True),
    Column("scenario_id", Id, primary_key=True),
    Column("person_id", Id, nullable=False),
    Column("quote", Text, nullable=False),
    Column("made_at", Instant, nullable=False),
    ForeignKeyConstraint(
        ["scenario_id", "person_id"],
        ["choices.scenario_id", "choices.person_id"],
        ondelete="CASCADE",
    ),
    Index(None, "person_id", "scenario_id"),
)
