"""`export`, `erase` and `person readmit`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from sync_hermes.core.errors import Conflict
from sync_hermes.core.files import replace_file
from sync_hermes.core.text import listed
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.options import Handle, Json, Person

commands = typer.Typer()
person_commands = typer.Typer()


@commands.command()
def export(
    person: Person = None,
    to: Annotated[Path | None, typer.Option("--output", "-o", help="A new, private file.")] = None,
    as_json: Json = False,
) -> None:
    """Export all of a person's data, as JSON."""
    from sync_hermes.api.personal_data import EXPORT_PERSON

    if to and to.exists():
        raise Conflict(f"{to} exists. Name a new file.")
    with connect() as client:
        exported = client.call(EXPORT_PERSON, person=person)
    if not to:
        return output.print_json(exported)
    replace_file(to, exported.model_dump_json(indent=1) + "\n", secret=True)
    counts = {kind: len(records) for kind, records in exported.data.items() if records}
    return (output.print_value if as_json else output.facts)({"path": str(to), "holds": counts})


@commands.command()
def erase(
    person: Person = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask. It cannot be undone.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
    as_json: Json = False,
) -> None:
    """Delete a person, their data, and all that was derived from it."""
    from sync_hermes.api.personal_data import ERASE_PERSON

    asks = not (yes or dry_run or as_json) and sys.stdin.isatty()
    if not (yes or dry_run or asks):
        raise typer.BadParameter("It cannot be undone. Give --yes, or try --dry-run first.")
    with output.progress_bar() as progress, connect(progress) as client:
        erased = client.call(ERASE_PERSON, person=person, dry_run=True)
        if yes and not dry_run:
            erased = client.call(ERASE_PERSON, person=person, confirm=erased.person)
    if as_json:
        return output.print_json(erased)
    output.facts({"would go" if erased.dry_run else "deleted": erased.deleted})
    if erased.teams_deleted:
        output.say(f"With nobody else left in them, these go too: {listed(erased.teams_deleted)}.")
    for note in erased.notes:
        output.say(note)
    if asks:
        typed = typer.prompt(f"To erase {erased.person} for good, type that handle", err=True)
        with connect() as client:
            foreseen, erased = erased, client.call(ERASE_PERSON, person=person, confirm=typed)
        for note in (note for note in erased.notes if note not in foreseen.notes):
            output.say(note)
    return output.say("Nothing was changed." if erased.dry_run else f"{erased.person} is erased.")


@person_commands.command()
def readmit(handle: Handle, as_json: Json = False) -> None:
    """Let imports record an erased person again.

    For the operator, and only at that person's wish.
    """
    from sync_hermes.api.personal_data import READMIT_HANDLE

    with connect() as client:
        done = client.call(READMIT_HANDLE, handle=handle)
    return output.print_json(done) if as_json else output.say(f"Imports take {handle} again.")
