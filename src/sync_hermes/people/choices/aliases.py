"""Replaces the aliases in a choice with their people's current handles.

Merges and imports both use `Renaming`, so a file that is imported again adds nothing new.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from sync_hermes.access import directory
from sync_hermes.access.call import Call
from sync_hermes.api.choice_table import ChoiceRow
from sync_hermes.core.named import Named
from sync_hermes.core.text import fold, shorten


class Renaming(NamedTuple):
    handles: Mapping[str, str]  # Maps each alias, as it is spelt, to the current handle.

    def applied(self, person: str, moved_by: Sequence[str]) -> tuple[str, tuple[str, ...]]:
        """Renames a choice's person and citations, and drops duplicates and self-citations."""
        if self.handles.keys().isdisjoint((person, *moved_by)):
            return person, tuple(moved_by)
        person = self.handles.get(person, person)
        cited: dict[str, str] = {}
        for name in (self.handles.get(name, name) for name in moved_by):
            cited.setdefault(fold(name), name)
        cited.pop(fold(person), None)
        return person, tuple(cited.values())

    def applied_to(self, row: ChoiceRow) -> ChoiceRow:
        person, moved_by = self.applied(row.person, row.moved_by)
        if (person, moved_by) == (row.person, row.moved_by):
            return row
        return row.model_copy(update={"person": person, "moved_by": moved_by})


def citing(call: Call, names: Collection[str], aliased: Mapping[str, Named]) -> dict[str, str]:
    """Maps each cited name that means one of these folded aliases to the current handle.

    As in the team's views, `@name` cites `name`, unless `@name` is itself a handle.
    """
    marked = [name for name in names if name.startswith("@") and _bare(name) in aliased]
    taken = directory.find_people(call, marked)
    meant = {name: _bare(name) for name in marked if fold(name) not in taken}
    meant |= {name: fold(name) for name in names if fold(name) in aliased}
    return {name: aliased[alias].handle for name, alias in meant.items()}


def with_current_handles(
    call: Call, rows: Sequence[ChoiceRow]
) -> tuple[Sequence[ChoiceRow], list[str]]:
    """Returns the rows with aliases replaced, and a note if any row's person was an alias."""
    authors = {row.person for row in rows}
    cited = {name for row in rows for name in row.moved_by}
    aliased = directory.find_aliased(call, {*authors, *cited, *map(_bare, cited)})
    if not aliased:
        return rows, []
    renamed = {name: aliased[fold(name)].handle for name in authors if fold(name) in aliased}
    renaming = Renaming(renamed | citing(call, cited, aliased))
    pairs = ", ".join(f"{alias} as {handle}" for alias, handle in sorted(renamed.items()))
    notes = [f"Resolved aliases: recorded {shorten(pairs, 300)}."] if renamed else []
    return [renaming.applied_to(row) for row in rows], notes


def _bare(name: str) -> str:
    return fold(name).lstrip("@")
