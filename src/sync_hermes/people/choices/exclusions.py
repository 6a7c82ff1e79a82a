"""Keeps an import from bringing back a deleted choice or an erased person."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime

from sqlalchemy import select

from sync_hermes.access import erasures
from sync_hermes.access.call import Call
from sync_hermes.access.tables import people
from sync_hermes.api.choice_table import ChoiceRow
from sync_hermes.core.sql import upsert
from sync_hermes.core.text import count_of, fold
from sync_hermes.people.choices.models import Stored
from sync_hermes.people.choices.tables import deleted_choices, digest_of_ref

_OF_THE_SCENARIO = ("question", "context", "category", "options")


def note_deletion(call: Call, team_id: int, ref: str, decided_at: datetime) -> None:
    """Notes that the call's person deleted a choice. Covers its date, even a future one."""
    which = {"team_id": team_id, "person_id": call.person.id, "ref_digest": digest_of_ref(ref)}
    upsert(call.db, deleted_choices, list(which), [which | {"up_to": max(call.at, decided_at)}])


def without_the_deleted(
    call: Call, rows: Sequence[ChoiceRow], stored: Mapping[str, Stored], *, on_purpose: bool
) -> tuple[Sequence[ChoiceRow], list[str]]:
    """Returns the rows without those that were deleted earlier, and a note if any were.

    `on_purpose` keeps such rows if they are the caller's own, or if the caller is the operator.
    """
    if not call.target.team:
        return rows, []
    listed = select(people.c.folded, *deleted_choices.c["ref_digest", "up_to"]).join(people)
    found = call.db.execute(listed.where(deleted_choices.c.team_id == call.team.id))
    deleted = {(person, digest): up_to for person, digest, up_to in found}
    own = call.caller.person and fold(call.caller.person.handle)

    def is_deleted(row: ChoiceRow) -> bool:
        person, scenario = fold(row.person), stored.get(row.scenario_id)
        up_to = deleted.get((person, digest_of_ref(row.scenario_id)))
        if up_to is None or (on_purpose and own in (None, person)):
            return False
        if row.decided_at and row.decided_at > up_to:
            return False  # The person has decided again since the deletion.
        if own not in (None, person):
            # Always left out, or the reply would tell an admin whether they guessed the new vote.
            return True
        again = scenario and scenario.answers.get(person)
        is_recorded_again = again and (again.choice, again.rationale) == (row.choice, row.rationale)
        return not is_recorded_again

    kept = drop_rows(rows, is_deleted) if deleted else rows
    note = (
        f"Left out {count_of(len(rows) - len(kept), 'choice')} deleted earlier. To have one back, "
        "its person records it with `sync-hermes choice add`."
    )
    return kept, [note] * (len(kept) < len(rows))


def without_the_erased(
    call: Call, rows: Sequence[ChoiceRow]
) -> tuple[Sequence[ChoiceRow], list[str]]:
    """Returns the rows without erased people, and a note. The caller's own rows always stay."""
    own = call.caller.person and fold(call.caller.person.handle)
    names = {name for row in rows for name in (row.person, *row.moved_by)}
    if not (erased := {name for name in erasures.find_erased(call, names) if fold(name) != own}):
        return rows, []
    kept = [_uncited(row, erased) for row in drop_rows(rows, lambda row: row.person in erased)]
    note = (
        f"Left out {count_of(len(rows) - len(kept), 'row')} of people who were erased. If one of "
        "them asks, the operator can run `sync-hermes person readmit HANDLE`."
    )
    return kept, [note] * (len(kept) < len(rows))


def drop_rows(
    rows: Sequence[ChoiceRow], is_dropped: Callable[[ChoiceRow], bool]
) -> list[ChoiceRow]:
    """Drops the rows for which `is_dropped` is true, and copies their scenario details to the rest.

    A file needs to describe a scenario only once, and may do so on a dropped row.
    """
    described: dict[str, dict[str, object]] = {}
    kept = []
    for position, row in enumerate(rows, 1):
        if not is_dropped(row):
            kept.append((position, row))
            continue
        for name in (name for name in _OF_THE_SCENARIO if getattr(row, name)):
            described.setdefault(row.scenario_id, {}).setdefault(name, getattr(row, name))
    if len(kept) == len(rows):
        return list(rows)
    return [_completed(row, position, described.get(row.scenario_id, {})) for position, row in kept]


def _completed(row: ChoiceRow, position: int, described: dict[str, object]) -> ChoiceRow:
    """Fills in missing details, and keeps the row's original line for error messages."""
    missing = {name: value for name, value in described.items() if not getattr(row, name)}
    return row.model_copy(update=missing | {"line": row.line or position})


def _uncited(row: ChoiceRow, erased: set[str]) -> ChoiceRow:
    if erased.isdisjoint(row.moved_by):
        return row
    return row.model_copy(update={"moved_by": tuple(n for n in row.moved_by if n not in erased)})
