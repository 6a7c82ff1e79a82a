from typing import Annotated, Literal

import typer

from sync_hermes.core.text import one_line
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.options import Json, Offset
from sync_hermes.surfaces.cli.session import connect
from sync_hermes.surfaces.cli.skills import Name, Owner, tell

commands = typer.Typer()

ProposalId = Annotated[str, typer.Argument(metavar="ID", help="From `skill proposals`.")]
State = Literal["open", "stale", "approved", "rejected", "all"]


@commands.command()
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


@commands.command()
def approve(name: Name, id_: ProposalId, person: Owner = None, as_json: Json = False) -> None:
    """Apply exactly that proposal's diff. A locked skill stays locked."""
    from sync_hermes.api.skills import APPROVE_PROPOSAL

    tell(APPROVE_PROPOSAL, as_json, person=person, name=name, id=id_)


@commands.command()
def reject(name: Name, id_: ProposalId, person: Owner = None, as_json: Json = False) -> None:
    """Turn a proposal down."""
    from sync_hermes.api.skills import REJECT_PROPOSAL

    tell(REJECT_PROPOSAL, as_json, "{id} is rejected.", person=person, name=name, id=id_)


@commands.command()
def suggest(
    name: Name = "sync-profile",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show it.")] = False,
    person: Owner = None,
    as_json: Json = False,
) -> None:
    """Recommend an update to a skill, from your feedback and changes in your profile."""
    from sync_hermes.api.skills import SUGGEST_UPDATE

    with connect() as client:
        made = client.call(SUGGEST_UPDATE, person=person, name=name, dry_run=dry_run)
    if as_json:
        return output.print_json(made)
    for lesson in made.lessons:
        output.say(f"{lesson.rule}\n  {lesson.evidence}")
    output.diff(made.diff)
    return output.say(made.summary)


@commands.command()
def learn(
    name: Name,
    off: Annotated[bool, typer.Option("--off", help="Have them proposed again.")] = False,
    person: Owner = None,
    as_json: Json = False,
) -> None:
    """Opt in: suggestions for this skill are applied without asking, while it is unlocked."""
    from sync_hermes.api.skills import SET_SKILL_LEARNING

    done = f"Suggestions for {{name}} are {'proposed' if off else 'applied, while it is unlocked'}."
    tell(SET_SKILL_LEARNING, as_json, done, person=person, name=name, learns=not off)
