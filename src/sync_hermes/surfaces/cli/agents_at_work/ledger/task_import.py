"""`task import`: take in tasks from Beads or a Hermes kanban board."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sync_hermes.core.text import count_of
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.options import Json, SkipBad, Team

if TYPE_CHECKING:
    from sync_hermes.api.ledger.importing import ImportReport, LeftOutLink

commands = typer.Typer()

_MOST_NAMED = 10


@commands.command("import")
def import_tasks(
    path: Annotated[Path, typer.Argument(help="A Beads export, a kanban.db, or its folder.")],
    team: Team,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, and store nothing.")] = False,
    source: Annotated[
        str | None, typer.Option(help="A name for it, if the team imports two of a kind.")
    ] = None,
    skip_bad: SkipBad = False,
    as_json: Json = False,
) -> None:
    """Import tasks from Beads or a Hermes kanban board, one way."""
    from sync_hermes.api.choice_table import refuse
    from sync_hermes.api.ledger.importing import IMPORT_TASKS
    from sync_hermes.work.ledger.readers.trackers import read_tracker

    export = read_tracker(path)
    if export.bad_rows and not (skip_bad and export.tasks):
        raise refuse(export.bad_rows)
    with output.progress_bar() as progress, connect(progress) as client:
        report = client.call(
            IMPORT_TASKS,
            team=team,
            source=source or export.source,
            tasks=export.tasks,
            dry_run=dry_run,
        )
    for note in (*export.notes, *(f"Skipped line {b.line}: {b.cause}" for b in export.bad_rows)):
        output.remark(note)
    return output.print_json(report) if as_json else _show(report)


def _show(report: "ImportReport") -> None:
    if report.dry_run:
        output.say("A dry run: nothing was stored.", "bold")
    output.say(
        f"{count_of(report.tasks, 'task')}: {report.added:,} new, {report.updated:,} updated, "
        f"{report.unchanged:,} unchanged, {len(report.kept):,} kept as they are here."
    )
    output.say(", ".join(f"{count:,} {state}" for state, count in report.states.items()) + ".")
    output.say(f"{count_of(report.links, 'link')}.")
    _show_left_out(report.missing_links, "to a missing id")
    _show_left_out(report.cyclic_links, "that would close a cycle")
    if names := report.unmatched_assignees:
        more = ", ..." if names[_MOST_NAMED:] else "."
        output.say(f"No members, so not assigned: {', '.join(names[:_MOST_NAMED])}{more}")


def _show_left_out(links: list["LeftOutLink"], why: str) -> None:
    if links:
        output.say(f"Left out {count_of(len(links), 'link')} {why}:")
    for link in links[:_MOST_NAMED]:
        output.say(f"  {link.task} -> {link.to} ({link.kind})")
    if links[_MOST_NAMED:]:
        output.say("  ... --json lists them all.")
