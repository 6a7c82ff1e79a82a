import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sync_hermes.core.errors import NotFound
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.options import Json

if TYPE_CHECKING:
    from sync_hermes.hosts.plugin.rules.project.survey import Survey

commands = typer.Typer()


@commands.command("context")
def show_context(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="The working folder.")] = Path(),
    home: Annotated[
        Path | None,
        typer.Option(file_okay=False, help="Take the depth and the most files from its rules."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Show the conventions, commands and context that an agent gets in a folder."""
    from sync_hermes.hosts.plugin.rules.places import Places
    from sync_hermes.hosts.plugin.rules.project import telling
    from sync_hermes.hosts.plugin.rules.project.survey import Scope, survey
    from sync_hermes.hosts.rules.rules_file import defaults, read_rules

    if not (folder := folder.expanduser()).is_dir():
        raise NotFound(f"There is no folder {folder}. Name the one that the agent works in.")
    rules = read_rules(Places(home.expanduser())) if home else defaults()
    bounds = rules["project.depth"], rules["project.most_files"]
    found = survey(Scope(folder.resolve(), *bounds, personal=True))
    if as_json:
        print(json.dumps(_described(found), indent=2))
        return
    sections = telling.sections(found, "", conventions=True, context=True)
    output.say("\n\n".join(sections) or f"No project and no conventions in {found.folder}.")
    for rule in ("project.conventions", "project.context"):
        if not rules[rule]:
            output.remark(f"`{rule}` is off in {home}, so its agent is not told that part.")


def _described(found: "Survey") -> dict[str, object]:
    from sync_hermes.hosts.plugin.rules.project.telling import name_of

    return {
        "folder": str(found.folder),
        "root": found.root and str(found.root),
        "project_type": next(iter(found.types), None),
        "project_types": found.types,
        "conventions": [{"path": str(one.path), "text": one.shown} for one in found.conventions],
        "commands": {kind: one.line for kind, one in found.commands.items()},
        "command_sources": {kind: str(one.source) for kind, one in found.commands.items()},
        "files": [name_of(file.path, found) for file in found.files],
        "documents": [
            {"path": name_of(one.path, found), "text": one.shown}
            for one in (*found.instructions, *found.documents)
        ],
        "scripts": {name_of(path, found): one for path, one in found.scripts.items()},
        "dependencies": {name_of(path, found): one for path, one in found.dependencies.items()},
        "left_out": [
            {"path": name_of(path, found), "why": why} for path, why in found.disk.left_out.items()
        ],
    }
