"""`import`: record the choices in a file."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sync_hermes.core.errors import Conflict
from sync_hermes.core.progress import Progress
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.options import DateOrder, Encoding, Json, Sheet, SkipBad, Team
from sync_hermes.surfaces.cli.start.import_questions import settle_columns, settle_names
from sync_hermes.surfaces.cli.start.import_report import show_columns, show_recorded

if TYPE_CHECKING:
    from sync_hermes.api.choices import NewChoices, Recorded
    from sync_hermes.api.operation import Operation
    from sync_hermes.people.choices.readers import ParsedFile, ReadOptions

commands = typer.Typer()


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
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="HEADER=ROLE",
            help="What a column is: person, decided_at, question, rationale, ignore, or in a "
            "table any of its columns. '#7' names the seventh. Repeat it for more.",
        ),
    ] = None,
    person: Annotated[
        str | None, typer.Option(help="Whose choices all the rows are, if no column says so.")
    ] = None,
    same: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=HANDLE", help="A name in the file that means this person."),
    ] = None,
    new: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Someone new, though a member's name is much like it."),
    ] = None,
    all_new: Annotated[
        bool, typer.Option("--all-new", help="Take every other unknown name as someone new.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Import choices, and bring the profiles and forecasts up to date.

    Reads a choice table (CSV, TSV, xlsx, JSON, JSON Lines), a survey tool's export, or Loomio's or
    Polis's. It says what each column became, and asks where it is unsure. It records all or
    nothing, and importing the same twice changes nothing.
    """
    from sync_hermes.api.choices import PREVIEW_CHOICES, RECORD_CHOICES
    from sync_hermes.people.choices.readers import ReadOptions

    columns, names = _pairs("--column", column), _pairs("--same", same)
    names |= {name: name for name in new or ()}
    options = ReadOptions(date_order, encoding, sheet, layout, person_column, columns, person)
    reading = read_asking(path, options, output.can_ask())
    show_columns(reading)
    reading.check_rows(skip_bad)

    def send(operation: "Operation[NewChoices, Recorded]") -> "Recorded":
        with output.progress_bar() as progress, connect(progress) as client:
            progress("Recording" if operation.writes else "Checking", 0, len(reading.rows))
            return client.call(
                operation,
                team=team,
                choices=reading.rows,
                skip_bad=skip_bad,
                reword=reword,
                even_if_deleted=False,
                names=names,
                check_names=not all_new,
            )

    try:
        recorded = send(PREVIEW_CHOICES if dry_run else RECORD_CHOICES)
    # A preview gives the names in doubt as data. Most files have none, so it is not made first.
    except Conflict:
        if dry_run or not (output.can_ask() and (lookalikes := send(PREVIEW_CHOICES).lookalikes)):
            raise
        names |= settle_names(lookalikes)
        recorded = send(RECORD_CHOICES)
    recorded.include(reading.bad_rows, reading.notes)
    used = [one._asdict() for one in reading.columns]
    show_recorded(recorded.model_copy(update={"columns": used}), as_json)
    if dry_run:
        output.remark("This was a dry run: nothing was stored.")


def read_asking(path: Path, options: "ReadOptions", asks: bool) -> "ParsedFile":
    """Reads the file. With `asks`, the person at the terminal settles the columns in doubt."""
    from sync_hermes.people.choices.readers import Unsure

    while True:
        try:
            with output.progress_bar() as progress:
                return read_table(path, options, progress)
        except Unsure as unsure:
            # A pipe can be read only once.
            if not (asks and path.is_file()):
                raise
            options = settle_columns(unsure, options)


def read_table(path: Path, options: "ReadOptions", progress: Progress) -> "ParsedFile":
    from sync_hermes.core.input_files import MAX_BYTES
    from sync_hermes.people.choices.readers import read_bytes, read_path

    if path == Path("-"):
        return read_bytes(sys.stdin.buffer.read(MAX_BYTES + 1), "standard input", options, progress)
    return read_path(path, options, progress)


def _pairs(flag: str, given: list[str] | None) -> dict[str, str]:
    pairs = [text.rpartition("=") for text in given or ()]
    if not all(left.strip() and right.strip() for left, _, right in pairs):
        raise typer.BadParameter("Write it as two parts with = between them.", param_hint=flag)
    return {left.strip(): right.strip() for left, _, right in pairs}
