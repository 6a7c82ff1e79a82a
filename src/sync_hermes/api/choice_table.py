"""A row of the choice table: the one form in which choices come in, from any source."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Annotated, Any, Self

from pydantic import Field, ValidationError, model_validator

from sync_hermes.api.fields import (
    Input,
    Line,
    Moment,
    Name,
    Output,
    PersonHandle,
    Remark,
    Text,
    explain,
)
from sync_hermes.core.errors import Invalid, TooLarge
from sync_hermes.core.json_limits import MAX_VALUES
from sync_hermes.core.text import count_of

# Limits for a caller with a key. Reading a question, an option or a rationale takes kilobytes of
# memory, however short it is.
MAX_TEXTS = 20_000
MAX_RATIONALE_CHARACTERS = 8_000_000

# What people write in `moved_by` to say that nobody else changed their mind.
NOBODY = frozenset({"nobody", "no one", "no-one", "none", "n/a", "na", "-", "myself", "me"})

# The columns that describe the scenario. A file needs to fill them on only one of its rows.
SCENARIO_COLUMNS = ("question", "context", "category", "options")

_MAX_MALFORMED = 1_000
_MAX_ITEMS = 200
_ITEM = re.compile(r"[^|]+")
_LISTS = ("options", "moved_by")


class ChoiceRow(Input):
    """One person's choice in one scenario."""

    person: PersonHandle
    choice: Line
    scenario: Line | None = Field(None, description="Its id in the team; by default the question.")
    question: Line | None = None
    context: Text = ""
    category: Name | None = None
    options: Annotated[tuple[Line, ...], Field(max_length=_MAX_ITEMS)] = Field(
        (), description="A list, or one text split by `|`."
    )
    first_choice: Line | None = Field(None, description="The choice before discussion.")
    rationale: Remark = Field("", description="The person's own words.")
    moved_by: Annotated[tuple[PersonHandle, ...], Field(max_length=_MAX_ITEMS)] = Field(
        (), description="Who changed their mind: a list, or one text split by `|`."
    )
    decided_at: Moment | None = Field(None, description="ISO 8601; UTC unless it says otherwise.")
    line: int | None = Field(None, ge=1, description="Where the row stood in its file, for errors.")

    @model_validator(mode="before")
    @classmethod
    def _read_as_a_table_row(cls, cells: Any) -> Any:
        """Ignores case in headers, reads their spaces as underscores, and drops empty cells."""
        if not isinstance(cells, dict):
            return cells
        row = {
            str(header).strip().lower().replace(" ", "_"): cell
            for header, cell in cells.items()
            if (cell.strip() if isinstance(cell, str) else cell is not None)
        }
        for column in _LISTS:
            if isinstance(cell := row.get(column), str):
                parts = (found[0] for found in _ITEM.finditer(cell) if found[0].strip())
                row[column] = list(islice(parts, _MAX_ITEMS + 1))
        return row

    @model_validator(mode="after")
    def _names_its_scenario(self) -> Self:
        if not (self.scenario or self.question):
            raise ValueError("needs a scenario or a question")
        return self

    @property
    def scenario_id(self) -> str:
        return self.scenario or self.question or ""

    @property
    def items(self) -> int:
        return len(self.options) + len(self.moved_by)


class AskedRow(ChoiceRow):
    """A row whose choice is to be forecast."""

    choice: str = Field("", max_length=5_000, description="Empty. Any other is ignored.")


class BadRow(Output):
    line: int = Field(description="The line of the file, or else the row's position, from 1.")
    cause: str


class Mark(Output):
    """A valid row that is left out, or that is recorded but may hold a slip."""

    line: int = Field(description="The line of the file, or else the row's position, from 1.")
    person: str
    scenario: str
    left_out: bool
    cause: str


def mark(row: ChoiceRow, position: int, cause: str, *, left_out: bool = True) -> Mark:
    where = {"line": row.line or position, "person": row.person, "scenario": row.scenario_id}
    return Mark(**where, left_out=left_out, cause=cause)


def validate_rows(given: Sequence[object]) -> tuple[list[ChoiceRow], list[BadRow]]:
    """Validates each row. Returns the valid rows, and the errors of the others."""
    rows, malformed, items = [], [], 0
    for position, cells in enumerate(given, 1):
        numbered = {"line": position, **cells} if isinstance(cells, dict) else cells
        try:
            rows.append(
                cells if isinstance(cells, ChoiceRow) else ChoiceRow.model_validate(numbered)
            )
            items += rows[-1].items if isinstance(cells, dict) else 0
        except ValidationError as error:
            malformed.append(BadRow(line=position, cause=explain(error)))
        # Items split from a text escaped the limit on the body's JSON values.
        if items > MAX_VALUES:
            raise TooLarge(f"options and moved_by may hold {MAX_VALUES:,} items in all rows.")
        if len(malformed) > _MAX_MALFORMED:
            first = malformed[0]
            raise Invalid(f"Over {_MAX_MALFORMED:,} rows are bad. Line {first.line}: {first.cause}")
    return rows, malformed


def listing(bad_rows: Sequence[BadRow], most: int = 10) -> str:
    lines = [f"  line {bad.line}: {bad.cause}" for bad in bad_rows[:most]]
    if len(bad_rows) > most:
        lines.append(f"  and {len(bad_rows) - most:,} more")
    return "\n".join([f"{count_of(len(bad_rows), 'bad row')}:", *lines])


def refuse(bad_rows: Sequence[BadRow], good: int | None = None) -> Invalid:
    """`good` counts the other rows. If they are few, the input is likely misread as a whole."""
    fix = "Mend the input, or take the rest with --skip-bad (`skip_bad` over HTTP)."
    if good == 0:
        fix = "No other row is left. Mend the input."
    elif good is not None and good < len(bad_rows):
        fix = "Most rows are bad, so the others may be misread too. Check the header and columns."
    return Invalid(f"Nothing was recorded, because of {listing(bad_rows)}\n{fix}")
