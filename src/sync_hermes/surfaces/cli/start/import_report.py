"""Prints what an import made of a file's columns, and what it recorded."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sync_hermes.core.text import count_of, listed, shorten
from sync_hermes.surfaces.cli import output

if TYPE_CHECKING:
    from sync_hermes.api.choice_table import Mark
    from sync_hermes.api.choices import Recorded
    from sync_hermes.people.choices.readers import ParsedFile

_MOST_NAMED = 20
_MOST_COLUMNS = 200


def show_columns(reading: "ParsedFile") -> None:
    """Lists the columns that are used. A note names the others."""
    from sync_hermes.people.choices.readers.models import IGNORE

    used = [column for column in reading.columns if column.role != IGNORE]
    if not used:
        return
    output.remark("Columns:")
    for column in used[:_MOST_COLUMNS]:
        detail = f"  ({column.detail})" if column.detail else ""
        number = f"#{column.number}"
        output.remark(f"{number:>5}  {column.role:<12}  {column.short_header}{detail}")
    if unlisted := used[_MOST_COLUMNS:]:
        output.remark(f"  and {len(unlisted):,} more; --json lists them all.")


def show_recorded(recorded: "Recorded", as_json: bool) -> None:
    for note in recorded.notes:
        output.remark(note)
    for bad in recorded.skipped[:_MOST_NAMED]:
        output.remark(f"Skipped line {bad.line}: {bad.cause}")
    if unnamed := recorded.skipped[_MOST_NAMED:]:
        output.remark(f"Skipped {len(unnamed):,} more; --json lists them all.")
    _show_marks(recorded.marks)
    if new := recorded.new_people:
        more = [f"{len(new) - _MOST_NAMED:,} more"] if new[_MOST_NAMED:] else []
        output.remark(f"New to the team: {listed([*new[:_MOST_NAMED], *more])}.")
    for one in recorded.lookalikes[:_MOST_NAMED]:
        output.remark(
            f"'{one.name}' may be {' or '.join(one.may_be)}: settle it with --same or --new."
        )
    if as_json:
        output.print_json(recorded)
    elif not recorded.choices:
        output.say("Nothing new.")
    else:
        output.say(
            f"{count_of(recorded.choices, 'choice')} by "
            f"{count_of(recorded.people, 'person', 'people')} in "
            f"{count_of(recorded.scenarios, 'scenario')}: {recorded.added:,} new, "
            f"{recorded.updated:,} updated, {recorded.unchanged:,} unchanged"
            + (f", {recorded.pending:,} for their people to accept." if recorded.pending else ".")
        )


def _show_marks(marks: Sequence["Mark"]) -> None:
    # One line of a form holds many choices, which mostly share their cause.
    scenarios: dict[tuple[int, str, bool, str], list[str]] = {}
    for one in marks:
        scenarios.setdefault((one.line, one.person, one.left_out, one.cause), []).append(
            one.scenario
        )
    for (line, person, left_out, cause), refs in list(scenarios.items())[:_MOST_NAMED]:
        what = f"'{shorten(refs[0], 40)}'" if len(refs) == 1 else count_of(len(refs), "choice")
        verb = "Left out" if left_out else "Check"
        output.remark(f"{verb} line {line} ({person}, {what}): {cause}.")
    if len(scenarios) > _MOST_NAMED:
        output.remark("More lines are marked; --json lists them.")
