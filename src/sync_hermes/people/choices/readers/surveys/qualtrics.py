"""What Qualtrics writes among the responses: trial runs, and numbers in place of words."""

from collections.abc import Sequence

from sync_hermes.core.grids.cells import as_label
from sync_hermes.core.grids.models import GridRow
from sync_hermes.core.text import count_of
from sync_hermes.people.choices.readers.models import Heading
from sync_hermes.people.choices.readers.surveys.contents import Column

_STATUS = "Status"
_NOT_REAL = frozenset({"survey preview", "survey test", "spam", "1", "2", "8"})
_SEEN_BUT_UNANSWERED = "-99"


def real_responses(
    headings: Sequence[Heading], rows: Sequence[GridRow], notes: list[str]
) -> list[GridRow]:
    """Leaves out previews, tests and spam, and empties the cells of questions that were skipped."""
    statuses = [at for at, heading in enumerate(headings) if heading.code == _STATUS]

    def is_real(row: GridRow) -> bool:
        cells = (row.cells[at] for at in statuses if at < len(row.cells))
        return _NOT_REAL.isdisjoint(as_label(cell).lower() for cell in cells)

    real = [row if row.fault else _unskipped(row) for row in rows if row.fault or is_real(row)]
    if trials := len(rows) - len(real):
        notes.append(f"Left out {count_of(trials, 'response')} marked as a preview, test or spam.")
    return real


def note_on_numbers(columns: Sequence[Column]) -> list[str]:
    """Qualtrics writes a response's status as a number when it writes the answers so."""
    statuses = [column for column in columns if column.heading.code == _STATUS]
    if not any(text.isdecimal() for column in statuses for text in column.counts):
        return []
    return [
        "Its answers are Qualtrics's numbers for the options. To have their words, export it "
        'again with "Use choice text".'
    ]


def _unskipped(row: GridRow) -> GridRow:
    cells = ["" if as_label(cell) == _SEEN_BUT_UNANSWERED else cell for cell in row.cells]
    return row._replace(cells=cells)
