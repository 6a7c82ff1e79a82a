"""What a reader is asked, what it answers, and what its steps hand each other."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from sync_hermes.api.choice_table import BadRow, ChoiceRow

DateOrder = Literal["dmy", "mdy"]


@dataclass(frozen=True)
class ReadOptions:
    """What the user says of a file that cannot say it itself. Most are flags of `import`."""

    date_order: DateOrder | None = None
    encoding: str | None = None
    sheet: str | None = None
    layout: Literal["table", "form"] | None = None
    person_column: str | None = None
    answered: bool = True  # If not, the rows are questions, and need no choice.


@dataclass
class Reading:
    """Every row of a file, in its order, and what the user should know of how it was read."""

    rows: list[ChoiceRow] = field(default_factory=list)
    bad_rows: list[BadRow] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class GridRow(NamedTuple):
    """A row's cells, by position. With a `fault`, they are not to be trusted."""

    line: int
    cells: list[object]
    fault: str | None = None


class Record(NamedTuple):
    """One choice's filled cells, by column of the choice table, not yet validated."""

    line: int
    cells: dict[str, object]
    fault: str | None = None


@dataclass(frozen=True)
class Unreadable:
    """A cell with no usable value. It spoils its row only if its column is read."""

    cause: str
