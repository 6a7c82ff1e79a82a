"""Keeps an import from bringing back a deleted choice, an erased person or a removed member."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import select

from sync_hermes.access import erasures, membership
from sync_hermes.access.call import Call
from sync_hermes.access.tables import people
from sync_hermes.api.choice_table import SCENARIO_COLUMNS, ChoiceRow, Mark, mark
from sync_hermes.core.sql import upsert
from sync_hermes.core.text import count_of, fold
from sync_hermes.people.choices.models import Stored
from sync_hermes.people.choices.tables import deleted_choices, digest_of_ref


class Kept(NamedTuple):
    """The rows that stay, with a mark for each that is left out and a note if there are any."""

    rows: Sequence[ChoiceRow]
    marks: Sequence[Mark] = ()
    notes: Sequence[str] = ()


def note_deletion(call: Call, team_id: int, ref: str, decided_at: datetime) -> None:
    """Notes that the call's person deleted a choice. Covers its date, even a future one."""
    which = {"team_id": team_id, "person_id": call.person.id, "ref_digest": digest_of_ref(ref)}
    upsert(call.db, deleted_choices, list(which), [which | {"up_to": max(call.at, decided_at)}])


def without_the_deleted(
    call: Call, rows: Sequence[ChoiceRow], stored: Mapping[str, Stored], *, on_purpose: bool
) -> Kept:
    """Leaves out the rows that were deleted earlier.

    `on_purpose` keeps such rows if they are the caller's own, or if the caller is the operator.
    """
    if not call.target.team:
        return Kept(rows)
    listed = select(people.c.folded, *deleted_choices.c["ref_digest", "up_to"]).join(people)
    found = call.db.execute(listed.where(deleted_choices.c.team_id == call.team.id))
    deleted = {(person, digest): up_to for person, digest, up_to in found}
    if not deleted:
        return Kept(rows)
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

    note = "deleted earlier. To have one back, its person records it with `sync-hermes choice add`."
    return _left_out(rows, is_deleted, "it was deleted earlier", "choice", note)


def without_the_erased(call: Call, rows: Sequence[ChoiceRow]) -> Kept:
    """Leaves out the rows of erased people. The caller's own rows always stay."""
    own = call.caller.person and fold(call.caller.person.handle)
    names = {name for row in rows for name in (row.person, *row.moved_by)}
    if not (erased := {name for name in erasures.find_erased(call, names) if fold(name) != own}):
        return Kept(rows)
    note = (
        "of people who were erased. If one of them asks, the operator can run "
        "`sync-hermes person readmit HANDLE`."
    )
    kept = _left_out(rows, lambda row: row.person in erased, "its person was erased", "row", note)
    return kept._replace(rows=[_uncited(row, erased) for row in kept.rows])


def without_the_removed(call: Call, rows: Sequence[ChoiceRow]) -> Kept:
    """Leaves out the rows of former members, whom recording would put back in the team."""
    if not (removed := membership.former_members_by_handle(call) if call.target.team else None):
        return Kept(rows)
    note = (
        "of people who left the team or were removed. To have one back, run "
        "`sync-hermes team add-member TEAM PERSON` or invite them, and import again."
    )
    cause = "its person is no longer in the team"
    return _left_out(rows, lambda row: fold(row.person) in removed, cause, "row", note)


def _left_out(
    rows: Sequence[ChoiceRow],
    is_dropped: Callable[[ChoiceRow], bool],
    cause: str,
    noun: str,
    note: str,
) -> Kept:
    marks = [mark(row, position, cause) for position, row in enumerate(rows, 1) if is_dropped(row)]
    if not marks:
        return Kept(rows)
    notes = [f"Left out {count_of(len(marks), noun)} {note}"]
    return Kept(drop_rows(rows, is_dropped), marks, notes)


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
        for name in (name for name in SCENARIO_COLUMNS if getattr(row, name)):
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
