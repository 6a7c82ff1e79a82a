from sqlalchemy import JSON, Column, ForeignKey, Index, Table, Text

from sync_hermes.core.schema import Id, Instant, metadata, owned_by

questions = Table(
    "questions",
    metadata,
    Column("id", Id, primary_key=True),
    owned_by("team_id", "teams"),
    Column("asker_id", Id, ForeignKey("people.id", ondelete="SET NULL")),
    Column("question", Text, nullable=False),
    Column("options", JSON, nullable=False),
    Column("context", Text, nullable=False),
    Column("category", Text),
    Column("stage", Text, nullable=False),
    Column("asked_at", Instant, nullable=False),
    Column("revealed_at", Instant),
    Column("scenario", Text),  # From the reveal: the ref under which its answers are choices.
    Column("decision_id", Id, ForeignKey("decision_log.id", ondelete="SET NULL")),
    Index(None, "team_id"),
    sqlite_autoincrement=True,
)

# Apart from the choices, so that no view, forecast or profile can come across them.
sealed_answers = Table(
    "sealed_answers",
    metadata,
    owned_by("question_id", "questions", primary_key=True),
    owned_by("person_id", "people", primary_key=True),
    Column("choice", Text, nullable=False),
    Column("rationale", Text, nullable=False),
    Index(None, "person_id"),
)
