"""The options, intermediate records and result of reading a file of choices."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from enum import StrEnum
from typing import Literal, NamedTuple

from sync_hermes.api.choice_table import BadRow, ChoiceRow, refuse
from sync_hermes.core.grids.limits import Limits
from sync_hermes.core.grids.models import GridRow
from sync_hermes.core.text import one_line

DateOrder = Literal["dmy", "mdy"]
SAVE_AS = "Save the choices as CSV, TSV, xlsx, JSON or JSON Lines."

# A column's role is the column of the choice table that it fills, or else `IGNORE`.
PERSON, DATE, QUESTION, REASON, IGNORE = "person", "decided_at", "question", "rationale", "ignore"


class Layout(StrEnum):
    TABLE = "table"  # A row is one choice.
    FORM = "form"  # A row is one person's answers, and a column is a question.
    LOOMIO = "loomio"  # A poll, its options and its votes, each under a header of its own.


@dataclass(frozen=True)
class ReadOptions:
    """Hints from the user on how to read a file. Most are flags of `import`."""

    date_order: DateOrder | None = None
    encoding: str | None = None
    sheet: str | None = None
    layout: Literal["table", "form"] | None = None
    person_column: str | None = None
    # Roles by column, which is given by its header or by its number, as in `#7`.
    columns: Mapping[str, str] = field(default_factory=dict)
    person: str | None = None  # Whose choices all the rows are.
    answered: bool = True  # If false, the rows are questions to forecast, and need no choice.
    limits: Limits = field(default_factory=Limits)


class Heading(NamedTuple):
    """What the header rows say of one column."""

    text: str
    # If the question has several columns: its wording, and which part of it this column is.
    question: str = ""
    part: str = ""
    code: str = ""  # Another name of the column, such as Qualtrics's `Q3`.
    is_the_tools: bool = False  # The survey tool filled it, and no question did.
    is_typed: bool = False  # The survey tool says that people typed its values.


@dataclass(frozen=True)
class ChoiceSheet:
    """A sheet with its layout. The rows can be iterated only once."""

    headings: list[Heading]
    rows: Iterator[GridRow]
    layout: Layout
    tool: str | None = None
    zone: tzinfo = UTC  # Of the times that name none.

    @property
    def headers(self) -> list[str]:
        return [heading.text for heading in self.headings]


class ColumnUse(NamedTuple):
    """What one column of a file became."""

    number: int  # From 1.
    header: str
    role: str
    detail: str = ""  # Why it is ignored, or which question it belongs to.
    examples: tuple[str, ...] = ()

    @property
    def short_header(self) -> str:
        """Keeps both ends, since the rows of a grid differ only in how their headers end."""
        line = one_line(self.header)
        return line if len(line) <= 80 else f"{line[:45].rstrip()}…{line[-34:].lstrip()}"


@dataclass
class ParsedFile:
    """A file's valid and bad rows, in order, with notes for the user on how it was read."""

    rows: list[ChoiceRow] = field(default_factory=list)
    bad_rows: list[BadRow] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    layout: Layout | None = field(default=None, compare=False)
    columns: list[ColumnUse] = field(default_factory=list, compare=False)

    def check_rows(self, skip_bad: bool) -> None:
        """Raises if a row is bad, unless bad rows are to be skipped and a good one is left."""
        if self.bad_rows and not (skip_bad and self.rows):
            raise refuse(self.bad_rows, good=len({row.line for row in self.rows}))


class Record(NamedTuple):
    """One choice's filled cells, by column of the choice table, not yet validated."""

    line: int
    cells: dict[str, object]
    fault: str | None = None


class Records(NamedTuple):
    """A layout's result: its choices, and what it made of each column."""

    each: Iterable[Record]
    columns: list[ColumnUse]


# Uploads get tighter limits, since the service reads them in memory that all callers share.
UPLOAD_LIMITS = Limits(
    records=100_000,
    rows=300_000,
    cells=3_000_000,
    characters=32_000_000,
    json_containers=400_000,
    unpacked_megabytes=64,
    xml_held=200_000,
)
