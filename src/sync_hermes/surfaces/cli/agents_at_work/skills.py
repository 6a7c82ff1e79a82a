"""`skill`: version, lock and roll back an agent's skills, and decide on proposed changes."""

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from sync_hermes.core.errors import NotFound
from sync_hermes.core.text import listed, one_line, shorten
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.options import Json, Limit, Offset

if TYPE_CHECKING:
    from sync_hermes.api.operation import Operation

group = typer.Typer(name="skill")

Name = Annotated[str, typer.Argument(metavar="NAME", help="From `skill list`.")]
Owner = Annotated[str | None, typer.Option("--person", help="For the operator: whose skills.")]
Reason = Annotated[str, typer.Option(help="For the log.")]

ProposalId = Annotated[str, typer.Argument(metavar="ID", help="From `skill proposals`.")]
State = Literal["open", "stale", "approved", "rejected", "all"]


@group.command("list")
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


@group.command()
def track(
    folder: Annotated[Path, typer.Argument(help="One skill's folder, or its SKILL.md.")],
    name: Annotated[str | None, typer.Option(help="By default the folder's.")] = None,
    reason: Reason = "Tracked from its folder.",
    person: Owner = None,
    as_json: Json = False,
) -> None:
    """Keep a skill's folder as its next version. A person may do so also while it is locked."""
    from sync_hermes.api.skills import PUT_SKILL
    from sync_hermes.hosts.skill_folder import read_skill
    from sync_hermes.standalone.shared.skills.files import MAIN, to_wire

    folder = _absolute(folder.parent if folder.name == MAIN else folder)
    found, remarks = read_skill(folder)
    for remark in remarks:
        output.remark(remark)
    files = to_wire(found)
    _call_and_print(
        PUT_SKILL, as_json, person=person, name=name or folder.name, reason=reason, **files
    )


@group.command("sync")
def sync_folder(
    folder: Annotated[Path, typer.Argument(help="Of skills, such as ~/.claude/skills.")],
    person: Owner = None,
    as_json: Json = False,
) -> None:
    """Record the changes in a folder of skills, and fetch updates.

    Changes to locked skills are undone.
    """
    from sync_hermes.hosts import skill_folder
    from sync_hermes.standalone.plugin.locks.tracker import Report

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


@group.command()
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


@group.command()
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


@group.command()
def lock(name: Name, person: Owner = None, as_json: Json = False) -> None:
    """Hold a skill as it is. An agent's change then only becomes a proposal."""
    from sync_hermes.api.skills import LOCK_SKILL

    _call_and_print(
        LOCK_SKILL, as_json, "{name} is locked at version {version}.", person=person, name=name
    )


@group.command()
def unlock(name: Name, person: Owner = None, as_json: Json = False) -> None:
    """Let agents change a skill again."""
    from sync_hermes.api.skills import UNLOCK_SKILL

    _call_and_print(UNLOCK_SKILL, as_json, "{name} is unlocked.", person=person, name=name)


@group.command()
def rollback(
    name: Name,
    version: Annotated[int, typer.Argument(help="From `skill log`.")],
    reason: Reason = "",
    person: Owner = None,
    as_json: Json = False,
) -> None:
    """Restore a version, as a new one. Hermes has it by its next turn."""
    from sync_hermes.api.skills import ROLL_BACK_SKILL

    _call_and_print(
        ROLL_BACK_SKILL, as_json, person=person, name=name, version=version, reason=reason
    )


def _call_and_print(
    operation: "Operation[Any, Any]", as_json: bool, done: str = "{summary}", /, **arguments: Any
) -> None:
    with connect() as client:
        reply = client.call(operation, **arguments)
    return output.print_json(reply) if as_json else output.say(done.format(**dict(reply)))


def _absolute(folder: Path) -> Path:
    """Makes the path absolute and removes `..`, but does not resolve links, so names are kept."""
    return Path(os.path.abspath(folder.expanduser()))  # noqa: PTH100


@group.command()
def proposals(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Only this skill's.")] = None,
    state: Annotated[State, typer.Option(help="Which to show.")] = "open",
    person: Owner = None,
    limit: Annotated[int, typer.Option(help="How many to show, up to 100.")] = 20,
    offset: Offset = 0,
    as_json: Json = False,
) -> None:
    """Show the changes that wait for you, each with its diff."""
    from sync_hermes.api.skills import LIST_PROPOSALS

    with connect() as client:
        found = client.call(
            LIST_PROPOSALS, person=person, name=name, state=state, limit=limit, offset=offset
        )
    if as_json:
        return output.print_json(found)
    for one in found.proposals:
        what = "deletes" if one.deletes else "changes"
        output.say(f"{one.id} {what} {one.name}, version {one.base_version} ({one.state})", "bold")
        output.say(f"By the {one.author}, {one.at:%Y-%m-%d %H:%M} UTC. {one_line(one.reason)}")
        output.diff(one.diff)
        output.say()
    if not found.proposals:
        return output.say("No such proposals.")
    output.say("To decide: sync-hermes skill approve|reject NAME ID")
    return output.more(len(found.proposals), offset, found.total)


@group.command()
def approve(name: Name, id_: ProposalId, person: Owner = None, as_json: Json = False) -> None:
    """Apply exactly that proposal's diff. A locked skill stays locked."""
    from sync_hermes.api.skills import APPROVE_PROPOSAL

    _call_and_print(APPROVE_PROPOSAL, as_json, person=person, name=name, id=id_)


@group.command()
def reject(name: Name, id_: ProposalId, person: Owner = None, as_json: Json = False) -> None:
    """Turn a proposal down."""
    from sync_hermes.api.skills import REJECT_PROPOSAL

    _call_and_print(REJECT_PROPOSAL, as_json, "{id} is rejected.", person=person, name=name, id=id_)


@group.command()
def suggest(
    name: Name = "sync-profile",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show it.")] = False,
    person: Owner = None,
    as_json: Json = False,
) -> None:
    """Recommend an update to a skill.

    It draws on your feedback, and on changes in your profile.
    """
    from sync_hermes.api.skills import SUGGEST_UPDATE

    with connect() as client:
        made = client.call(SUGGEST_UPDATE, person=person, name=name, dry_run=dry_run)
    if as_json:
        return output.print_json(made)
    for lesson in made.lessons:
        output.say(f"{lesson.rule}\n  {lesson.evidence}")
    output.diff(made.diff)
    return output.say(made.summary)


@group.command()
def learn(
    name: Name,
    off: Annotated[bool, typer.Option("--off", help="Have them proposed again.")] = False,
    person: Owner = None,
    as_json: Json = False,
) -> None:
    """Let suggestions for a skill be applied without asking.

    This holds only while the skill is unlocked.
    """
    from sync_hermes.api.skills import SET_SKILL_LEARNING

    done = f"Suggestions for {{name}} are {'proposed' if off else 'applied, while it is unlocked'}."
    _call_and_print(SET_SKILL_LEARNING, as_json, done, person=person, name=name, learns=not off)
