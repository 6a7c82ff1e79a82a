"""Words the question about a column of a form whose role is in doubt."""

from collections.abc import Mapping

from sync_hermes.core.grids.cells import listed, quoted
from sync_hermes.people.choices.readers.doubts import Answer, Doubt
from sync_hermes.people.choices.readers.models import DATE, IGNORE, QUESTION
from sync_hermes.people.choices.readers.surveys.contents import Column

_LABELS = {QUESTION: "a question", DATE: "the date of the answers", IGNORE: "nothing to import"}


def doubt_about(
    column: Column, finding: str, *roles: str, explained: Mapping[str, str] | None = None
) -> Doubt:
    """`roles` starts with the likeliest. `explained` has the question of each that is a reason."""
    labels = _LABELS | {
        role: f"the reason for {quoted(question)}" for role, question in (explained or {}).items()
    }
    return Doubt(
        f"{quoted(column.header)} {finding} ({listed(column.examples)}). What is it?",
        [Answer(labels[role], {column.at: role}) for role in roles],
        about=column.at,
    )
