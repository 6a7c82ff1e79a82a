"""The options, intermediate records and result of reading a file of choices."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from sync_hermes.api.choice_table import BadRow, ChoiceRow
from sync_hermes.core.grids.limits import Limits

DateOrder = Literal["dmy", "mdy"]
SAVE_AS = "Save the choices as CSV, TSV, xlsx, JSON or JSON Lines."


@dataclass(frozen=True)
class ReadOptions:
    """Hints from the user on how to read a file. Most are flags of `import`."""

    date_order: DateOrder | None = None
    encoding: str | None = None
    sheet: str | None = None
    layout: Literal["table", "form"] | None = None
    person_column: str | None = None
    answered: bool = True  # If false, the rows are questions to forecast, and need no choice.
    limits: Limits = field(default_factory=Limits)


@dataclass
class ParsedFile:
    """A file's valid and bad rows, in order, with notes for the user on how it was read."""

    rows: list[ChoiceRow] = field(default_factory=list)
    bad_rows: list[BadRow] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Record(NamedTuple):
    """One choice's filled cells, by column of the choice table, not yet validated."""

    line: int
    cells: dict[str, object]
    fault: str | None = None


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
