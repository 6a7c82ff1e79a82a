import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sync_hermes.core.errors import NotFound
from sync_hermes.core.text import listed, shorten
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.options import Json, Limit, Offset
from sync_hermes.surfaces.cli.session import connect

if TYPE_CHECKING:
    from sync_hermes.api.operation import Operation

commands = typer.Typer()

Name = Annotated[str, typer.Argument(metavar="NAME", help="From `skill list`.")]
Owner = Annotated[str | None, typer.Option("--person", help="For the operator: whose skills.")]
Reason = Annotated[str, typer.Option(help="For the log.")]


@commands.command("list")
def list_skills(
    person: Owner = None, limit: Limit = 1_000, offset: Offset = 0, as_json: Json = False
) -> None:
    """List the tracked skills."""
    from sync_hermes.api.skills import LIST_SKILLS

    with connect() as client:
        found = client.call(LIST_SKILLS, person=person, limit=limit, offset=offset)
    if as_json:
        return output.print_json(found)
    flags = ("locked", "deleted", "learns")
    output.table(
        ("Skill", "Version", ""),
        (
            (one.name, one.version, ", ".join(f for f in flags if getattr(one, f)))
            for one in found.skills
        ),
        empty="No skills. `hermes install`, `skill sync` and `skill track` add them.",
    )
    return output.more(len(found.skills), offset, found.total)


@commands.command()
def track(
    folder: Annotated[Path, typer.Argument(help="One skill's folder, or its SKILL.md.")],
    name: Annotated[str | None, typer.Option(help="By default the folder's.")] = None,
    reason: Reason = "Tracked from its folder.",
    person: Owner = None,
    as_json: Json = False,
) -> None:
    """Keep a skill's folder as its next version. A person may do so also while it is locked."""
    from sync_hermes.api.skills import PUT_SKILL
    from sync_hermes.hosts.plugin.locks.files import MAIN, to_wire
    from sync_hermes.hosts.skill_folder import read_skill

    folder = _absolute(folder.parent if folder.name == MAIN else folder)
    found, remarks = read_skill(folder)
    for remark in remarks:
        output.remark(remark)
    files = to_wire(found)
    tell(PUT_SKILL, as_json, person=person, name=name or folder.name, reason=reason, **files)


@commands.command("sync")
def sync_folder(
    folder: Annotated[Path, typer.Argument(help="Of skills, such as ~/.claude/skills.")],
    person: Owner = None,
    as_json: Json = False,
) -> None:
    """Version the changes in a folder of skills, undo those to locked ones, and fetch updates."""
    from sync_hermes.hosts import skill_folder
    from sync_hermes.hosts.plugin.locks.keeper import Report

    folder, report = _absolute(folder), Report()
    if not (folder.is_dir() or (folder.parent.is_dir() and not folder.exists())):
        raise NotFound(f"{folder} is no folder. Name the one that holds the skills' folders.")
    if (folder / "SKILL.md").is_file():
        raise NotFound(f"{folder} is one skill. Use `skill track`, or name the folder above it.")
    try:
        with connect() as client:
            skill_folder.sync(folder, client, person, "Found by `skill sync`.", report)
    finally:
        for remark in dict.fromkeys(report.remarks):
            output.remark(remark)
    if as_json:
        return print(json.dumps(asdict(report), indent=2))
    done = {
        "Versioned": report.sent,
        "Put back": report.restored,
        "Proposed": report.proposed,
        "Fetched": report.fetched,
    }
    lines = [f"{what}: {listed(dict.fromkeys(names))}." for what, names in done.items() if names]
    quiet = "Nothing else to report." if report.remarks else "All is in step."
    return output.say("\n".join(lines) or quiet)


@commands.command()
def log(
    name: Name, person: Owner = None, limit: Limit = 50, offset: Offset = 0, as_json: Json = False
) -> None:
    """List a skill's versions, newest first."""
    from sync_hermes.api.skills import GET_SKILL_LOG

    with connect() as client:
        found = client.call(GET_SKILL_LOG, person=person, name=name, limit=limit, offset=offset)
    if as_json:
        return output.print_json(found)
    output.table(
        ("Version", "When (UTC)", "By", "Changed", "Why"),
        (
            (
                v.version,
                v.at,
                v.author + ", approved" * bool(v.proposal),
                "(deleted)" if v.deleted else shorten(", ".join(v.changed)),
                shorten(v.reason, 200),
            )
            for v in found.versions
        ),
    )
    return output.more(len(found.versions), offset, found.total)


@commands.command()
def diff(
    name: Name,
    version: Annotated[int | None, typer.Argument(help="By default the latest.")] = None,
    against: Annotated[
        int | None, typer.Option(help="By default the one before. 0 is none.")
    ] = None,
    person: Owner = None,
    as_json: Json = False,
) -> None:
    """Show what a version changed."""
    from sync_hermes.api.skills import GET_SKILL_DIFF

    with connect() as client:
        found = client.call(
            GET_SKILL_DIFF, person=person, name=name, version=version, against=against
        )
    if as_json:
        return output.print_json(found)
    return output.diff(found.diff or f"Versions {found.against} and {found.version} are the same.")


@commands.command()
def lock(name: Name, person: Owner = None, as_json: Json = False) -> None:
    """Hold a skill as it is. An agent's change then only becomes a proposal."""
    from sync_hermes.api.skills import LOCK_SKILL

    tell(LOCK_SKILL, as_json, "{name} is locked at version {version}.", person=person, name=name)


@commands.command()
def unlock(name: Name, person: Owner = None, as_json: Json = False) -> None:
    """Let agents change a skill again."""
    from sync_hermes.api.skills import UNLOCK_SKILL

    tell(UNLOCK_SKILL, as_json, "{name} is unlocked.", person=person, name=name)


@commands.command()
def rollback(
    name: Name,
    version: Annotated[int, typer.Argument(help="From `skill log`.")],
    reason: Reason = "",
    person: Owner = None,
    as_json: Json = False,
) -> None:
    """Restore a version, as a new one. Hermes has it by its next turn."""
    from sync_hermes.api.skills import ROLL_BACK_SKILL

    tell(ROLL_BACK_SKILL, as_json, person=person, name=name, version=version, reason=reason)


def tell(
    operation: "Operation[Any, Any]", as_json: bool, done: str = "{summary}", /, **arguments: Any
) -> None:
    with connect() as client:
        reply = client.call(operation, **arguments)
    return output.print_json(reply) if as_json else output.say(done.format(**dict(reply)))


def _absolute(folder: Path) -> Path:
    """Without `..`, and with a link's own name."""
    return Path(os.path.abspath(folder.expanduser()))  # noqa: PTH100
