"""Questions about a file's columns that only the user can answer, and the flags that do so."""

import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sync_hermes.core.errors import Invalid
from sync_hermes.core.grids.cells import header_key
from sync_hermes.core.text import one_line
from sync_hermes.people.choices.readers.models import PERSON, ColumnUse, Layout

_MOST_LISTED = 20
_LONGEST_IN_A_FLAG = 70


class Answer(NamedTuple):
    label: str
    roles: Mapping[int, str]  # By the column's position, from 0.

    @property
    def columns(self) -> dict[str, str]:
        """The answer as `ReadOptions.columns` takes it."""
        return {f"#{at + 1}": role for at, role in self.roles.items()}


class Doubt(NamedTuple):
    question: str
    answers: Sequence[Answer]  # The likeliest first.
    about: int | None = None  # The position of the one column in question, if there is one.
    may_be_one_person: bool = False  # If true, `ReadOptions.person` answers it too.


class Unsure(Invalid):
    """The file cannot be read until the user answers these doubts."""

    def __init__(self, doubts: Sequence[Doubt], columns: list[ColumnUse], layout: Layout) -> None:
        self.doubts, self.columns, self.layout = doubts, columns, layout
        self._keys = Counter(header_key(column.header) for column in columns)
        parts = [self._explained(doubt) for doubt in doubts[:_MOST_LISTED]]
        if more := len(doubts[_MOST_LISTED:]):
            parts.append(f"{more:,} more columns are in doubt.")
        super().__init__("\n".join(parts))

    def flags_for(self, answer: Answer) -> str:
        if list(answer.roles.values()) == [PERSON]:
            return f"--person-column {shlex.quote(self._name_of(*answer.roles))}"
        named = (f"{self._name_of(at)}={role}" for at, role in answer.roles.items())
        return " ".join(f"--column {shlex.quote(one)}" for one in named)

    def _explained(self, doubt: Doubt) -> str:
        lines = [f"  {answer.label}: {self.flags_for(answer)}" for answer in doubt.answers]
        if doubt.may_be_one_person:
            lines.append("  none, since all rows are one person's: --person HANDLE")
        return "\n".join([doubt.question, *lines])

    def _name_of(self, at: int) -> str:
        """The column's header if that is short and names no other column, or else its number."""
        header = self.columns[at].header
        key = header_key(header)
        is_plain = header == one_line(header) and header[:1] not in "#-"
        is_usable = is_plain and key and self._keys[key] == 1 and len(header) <= _LONGEST_IN_A_FLAG
        return header if is_usable else f"#{at + 1}"
