"""`import`: record the choices in a file."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sync_hermes.core.progress import Progress
from sync_hermes.core.text import count_of
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.options import Json, SkipBad, Team

if TYPE_CHECKING:
    from sync_hermes.api.choices import Recorded
    from sync_hermes.people.choices.readers import ParsedFile, ReadOptions

commands = typer.Typer()

DateOrder = Annotated[
    Literal["dmy", "mdy"] | None, typer.Option(help="How to read a date such as 03/04/2025.")
]
Encoding = Annotated[str | None, typer.Option(help="Such as cp1252. Default: detected.")]
Sheet = Annotated[str | None, typer.Option(help="Which sheet of a workbook.")]

_MOST_NAMED = 20


@commands.command("import")
def import_choices(
    path: Annotated[Path, typer.Argument(help="A file, a Polis folder, or - for standard input.")],
    team: Team,
    skip_bad: SkipBad = False,
    reword: Annotated[
        bool, typer.Option("--reword", help="Let the file change questions that are stored.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what it would do, and store nothing.")
    ] = False,
    date_order: DateOrder = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    layout: Annotated[
        Literal["table", "form"] | None, typer.Option(help="Default: detected from the header.")
    ] = None,
    person_column: Annotated[
        str | None, typer.Option(help="The column that says who answered.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Import choices, and bring the profiles and forecasts up to date.

    Reads a choice table (CSV, TSV, xlsx, JSON, JSON Lines), a form's response sheet or a Polis
    export. It records all or nothing, and importing the same twice changes nothing.
    """
    from sync_hermes.api.choice_table import refuse
    from sync_hermes.api.choices import PREVIEW_CHOICES, RECORD_CHOICES
    from sync_hermes.people.choices.readers import ReadOptions

    options = ReadOptions(date_order, encoding, sheet, layout, person_column)
    operation = PREVIEW_CHOICES if dry_run else RECORD_CHOICES
    with output.progress_bar() as progress:
        reading = read_table(path, options, progress)
        if reading.bad_rows and not (skip_bad and reading.rows):
            raise refuse(reading.bad_rows)
        with connect(progress) as client:
            progress("Checking" if dry_run else "Recording", 0, len(reading.rows))
            recorded = client.call(
                operation,
                team=team,
                choices=reading.rows,
                skip_bad=skip_bad,
                reword=reword,
                even_if_deleted=False,
            )
    recorded.include(reading.bad_rows, reading.notes)
    show_recorded(recorded, as_json)
    if dry_run:
        output.remark("This was a dry run: nothing was stored.")


def read_table(path: Path, options: "ReadOptions", progress: Progress) -> "ParsedFile":
    from sync_hermes.core.input_files import MAX_BYTES
    from sync_hermes.people.choices.readers import read_bytes, read_path

    if path == Path("-"):
        return read_bytes(sys.stdin.buffer.read(MAX_BYTES + 1), "standard input", options, progress)
    return read_path(path, options, progress)


def show_recorded(recorded: "Recorded", as_json: bool) -> None:
    for note in recorded.notes:
        output.remark(note)
    for bad in recorded.skipped[:_MOST_NAMED]:
        output.remark(f"Skipped line {bad.line}: {bad.cause}")
    if unnamed := recorded.skipped[_MOST_NAMED:]:
        output.remark(f"Skipped {len(unnamed):,} more; --json lists them all.")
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
