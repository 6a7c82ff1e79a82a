"""Keeps an import from bringing back someone who was erased."""

from collections.abc import Sequence

from sync_hermes.access import erasures
from sync_hermes.access.call import Call
from sync_hermes.api.choice_table import ChoiceRow
from sync_hermes.core.text import count_of, fold

_OF_THE_SCENARIO = ("question", "context", "category", "options")


def without_the_erased(
    call: Call, rows: Sequence[ChoiceRow]
) -> tuple[Sequence[ChoiceRow], list[str]]:
    """One who has come back may record for themselves."""
    own = call.caller.person and fold(call.caller.person.handle)
    names = {name for row in rows for name in (row.person, *row.moved_by)}
    if not (erased := {name for name in erasures.among(call, names) if fold(name) != own}):
        return rows, []
    # A file need describe a scenario only once, and may have done so on a row that goes.
    described: dict[str, dict[str, object]] = {}
    for row in (row for row in rows if row.person in erased):
        for name in (name for name in _OF_THE_SCENARIO if getattr(row, name)):
            described.setdefault(row.scenario_id, {}).setdefault(name, getattr(row, name))
    kept = [_mended(row, erased, described) for row in rows if row.person not in erased]
    note = (
        f"Left out {count_of(len(rows) - len(kept), 'row')} of people who were erased. If one of "
        "them asks, the operator can run `sync-hermes person readmit HANDLE`."
    )
    return kept, [note] * (len(kept) < len(rows))


def _mended(row: ChoiceRow, erased: set[str], described: dict[str, dict[str, object]]) -> ChoiceRow:
    changes = {n: it for n, it in described.get(row.scenario_id, {}).items() if not getattr(row, n)}
    if not erased.isdisjoint(row.moved_by):
        changes["moved_by"] = tuple(name for name in row.moved_by if name not in erased)
    return row.model_copy(update=changes) if changes else row
