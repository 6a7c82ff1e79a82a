"""Marks the rows that are recorded, but that their author may want to look at again."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime, timedelta

from sync_hermes.api.choice_table import NOBODY, ChoiceRow, Mark, mark
from sync_hermes.core.text import fold, shorten

# A time without a zone is read as UTC, which can put it most of a day ahead.
_LEEWAY = timedelta(days=1)


def doubtful_rows(
    rows: Sequence[ChoiceRow], known: Collection[str], now: datetime
) -> Iterator[Mark]:
    """`known` has the folded handles of everyone who is or will be in the team."""
    for position, row in enumerate(rows, 1):
        if row.decided_at and row.decided_at > now + _LEEWAY:
            cause = f"its date, {row.decided_at:%Y-%m-%d}, is in the future"
            yield mark(row, position, cause, left_out=False)
        if strangers := [name for name in row.moved_by if _is_a_stranger(fold(name), known)]:
            cause = f"moved_by names '{shorten(strangers[0])}', who is not in the team"
            yield mark(row, position, cause, left_out=False)


def _is_a_stranger(name: str, known: Collection[str]) -> bool:
    return not (name in known or name.lstrip("@") in known or name in NOBODY)
