"""`team` commands that list teams, and add, list and remove members."""

from typing import Annotated, Literal

import typer

from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.options import Handle, Json, Limit, Offset, SamePerson, TeamArgument

commands = typer.Typer()


@commands.command("add-member")
def add_member(
    team: TeamArgument,
    person: Handle,
    role: Annotated[
        Literal["owner", "admin", "member"] | None,
        typer.Option(help="Default: their present role, or member."),
    ] = None,
    same_person: SamePerson = False,
    as_json: Json = False,
) -> None:
    """Add a person to a team, or set their role. Creates what is missing."""
    from sync_hermes.api.access import ADD_MEMBER

    with connect() as client:
        member = client.call(
            ADD_MEMBER, team=team, person=person, role=role, same_person=same_person
        )
    if as_json:
        return output.print_json(member)
    return output.say(f"{member.person} is in {member.team}, as {member.role}.")


@commands.command("remove-member")
def remove_member(team: TeamArgument, person: Handle, as_json: Json = False) -> None:
    """Take a person out of a team. Their choices stay theirs."""
    from sync_hermes.api.access import REMOVE_MEMBER

    with connect() as client:
        member = client.call(REMOVE_MEMBER, team=team, person=person)
    if as_json:
        return output.print_json(member)
    return output.say(f"{member.person} is no longer in {member.team}.")


@commands.command()
def members(
    team: TeamArgument, limit: Limit = 100, offset: Offset = 0, as_json: Json = False
) -> None:
    """List a team's members."""
    from sync_hermes.api.access import LIST_MEMBERS

    with connect() as client:
        found = client.call(LIST_MEMBERS, team=team, limit=limit, offset=offset)
    if as_json:
        return output.print_json(found)
    output.table(("Person", "Role"), ((m.person, m.role) for m in found.members), "No members.")
    return output.more(len(found.members), offset, found.total)


@commands.command("list")
def list_teams(limit: Limit = 100, offset: Offset = 0, as_json: Json = False) -> None:
    """List your teams."""
    from sync_hermes.api.access import LIST_TEAMS

    with connect() as client:
        found = client.call(LIST_TEAMS, limit=limit, offset=offset)
    if as_json:
        return output.print_json(found)
    output.table(
        ("Team", "Members", "Your role"),
        ((team.team, team.members, team.role) for team in found.teams),
        empty="No teams. `sync-hermes import` and `sync-hermes team add-member` create one.",
    )
    return output.more(len(found.teams), offset, found.total)
