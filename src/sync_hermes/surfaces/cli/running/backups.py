"""`backup` and `restore`."""

from pathlib import Path
from typing import Annotated

import typer

from sync_hermes.core.text import count_of
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.options import Json

commands = typer.Typer()


@commands.command()
def backup(
    path: Annotated[Path, typer.Argument(metavar="FILE", help="A new file.")], as_json: Json = False
) -> None:
    """As the operator: write the whole store into one file, also while it is being served."""
    from sync_hermes.api.backups import BACK_UP

    with output.progress_bar() as progress, connect(progress) as client:
        made = client.call(BACK_UP, path=str(path.expanduser().absolute()))
    if as_json:
        return output.print_json(made)
    return output.say(
        f"Wrote {made.path} ({made.bytes / 1e6:,.1f} MB). It does not hold the encryption key: "
        "keep that elsewhere."
    )


@commands.command()
def restore(
    path: Annotated[Path, typer.Argument(metavar="FILE", help="From `backup`.")],
    ignore_checksum: Annotated[
        bool, typer.Option("--ignore-checksum", help="Take a file that has changed since.")
    ] = False,
    as_json: Json = False,
) -> None:
    """As the operator: fill an empty store, on either database, from a backup."""
    from sync_hermes.api.backups import RESTORE

    with output.progress_bar() as progress, connect(progress) as client:
        restored = client.call(
            RESTORE, path=str(path.expanduser().absolute()), ignore_checksum=ignore_checksum
        )
    for note in restored.notes:
        output.remark(note)
    if as_json:
        return output.print_json(restored)
    return output.say(f"Restored {count_of(restored.rows, 'row')}. Now run `audit verify`.")
