from sqlalchemy import JSON, Column, Index, Table, Text

from sync_hermes.core.schema import Id, Instant, metadata, optional_reference, owned_by

questions = Table(
    "questions",
    metadata,
    Column("id", Id, primary_key=True),
    owned_by("team_id", "teams"),
    optional_reference("asker_id", "people"),
    Column("question", Text, nullable=False),
    Column("options", JSON, nullable=False),
    Column("context", Text, nullable=False),
    Column("category", Text),
    Column("stage", Text, nullable=False),
    Column("asked_at", Instant, nullable=False),
    Column("revealed_at", Instant),
    Column("scenario", Text),  # Set at the reveal: the scenario ref of its answers as choices.
    optional_reference("decision_id", "decision_log"),
    Column("result", JSON(none_as_null=True)),  # Set at the close: a `Result`.
    Index(None, "team_id"),
    sqlite_autoincrement=True,
)

# Sealed answers have their own table, so no view, forecast or profile can count them by mistake.
sealed_answers = Table(
    "sealed_answers",
    metadata,
    owned_by("question_id", "questions", primary_key=True),
    owned_by("person_id", "people", primary_key=True),
    Column("choice", Text, nullable=False),
    Column("rationale", Text, nullable=False),
    Index(None, "person_id"),
)
