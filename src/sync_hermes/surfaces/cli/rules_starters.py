import json
from pathlib import Path
from typing import Annotated

import typer

from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.options import Json

commands = typer.Typer()


@commands.command("starters")
def write(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="The project's folder.")] = Path(),
    as_json: Json = False,
) -> None:
    """Write starter task directives in a project's .junie folder. No file is overwritten."""
    from sync_hermes.hosts.rules.starters import STARTERS, write_starters

    folder = folder.expanduser().absolute()
    written, junie = write_starters(folder), folder / ".junie"
    if as_json:
        kept = [name for name in STARTERS if name not in written]
        print(json.dumps({"folder": str(junie), "written": written, "kept": kept}, indent=2))
        return
    for name in STARTERS:
        output.say(f"{'Wrote' if name in written else 'Kept'} {junie / name}")
    if written:
        output.say(
            "Edit them to suit the project. An agent that works there is told what they say."
        )
