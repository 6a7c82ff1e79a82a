"""What was extracted from choices' texts, and people's interview answers and corrections."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Float,
    ForeignKeyConstraint,
    Index,
    LargeBinary,
    Table,
    Text,
    false,
)

from sync_hermes.core.schema import Id, Instant, metadata, owned_by

reasons = Table(
    "reasons",
    metadata,
    Column("scenario_id", Id, primary_key=True),
    Column("person_id", Id, primary_key=True),
    Column("signal", Text, primary_key=True),
    Column("quote", Text, nullable=False),
    Column("strength", Float, nullable=False),
    # The rationale names the signal only to reject it.
    Column("rejected", Boolean, nullable=False, server_default=false()),
    ForeignKeyConstraint(
        ["scenario_id", "person_id"],
        ["choices.scenario_id", "choices.person_id"],
        ondelete="CASCADE",
    ),
    Index(None, "person_id"),
)

# The signals that a model found in a choice, each with a quote. An empty object means none.
signal_labels = Table(
    "signal_labels",
    metadata,
    owned_by("choice_id", "choices", primary_key=True),
    # Copied from the choice, so that a team's labels are found without scanning its choices.
    Column("scenario_id", Id, nullable=False),
    Column("digest", Text, nullable=False),  # A digest of the option and rationale that were read.
    Column("is_read", Boolean, nullable=False),  # False once the person asks for another reading.
    Column("proposed", JSON(none_as_null=True)),
    Column("confirmed", JSON(none_as_null=True)),
    Index(None, "scenario_id"),
)

scenario_readings = Table(
    "scenario_readings",
    metadata,
    owned_by("scenario_id", "scenarios", primary_key=True),
    Column("category", Text),  # Inferred. A stated category is in `scenarios`.
    Column("vector", LargeBinary, nullable=False),  # Little-endian float16.
    Column("stances", JSON, nullable=False),  # For each option, the signals that it stands for.
)

# Each answer stores its dilemma as it was asked, so it survives a rewording of the dilemma.
interview_answers = Table(
    "interview_answers",
    metadata,
    owned_by("person_id", "people", primary_key=True),
    Column("dilemma", Text, primary_key=True),
    Column("question", Text, nullable=False),
    Column("offered", JSON, nullable=False),  # The signals that its options stood for.
    Column("choice", Text),  # Null, like `taken`, if the dilemma was skipped.
    Column("taken", Text),
    Column("why", Text, nullable=False),
    Column("quotes", JSON, nullable=False),  # For each signal, a quote from `why` and its strength.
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

# A withdrawal has a row for each choice with its sentence. A row is deleted with its choice.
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
