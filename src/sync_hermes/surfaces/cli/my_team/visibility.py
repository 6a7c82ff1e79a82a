"""`team` commands that control who may read a team's views, and who is named in them."""

from datetime import timedelta
from typing import Annotated

import typer

from sync_hermes.core.clock import system_clock
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.options import (
    Handle,
    Json,
    Limit,
    Offset,
    Person,
    SamePerson,
    TeamArgument,
)

commands = typer.Typer()


@commands.command()
def grant(
    team: TeamArgument,
    person: Handle,
    expires: Annotated[str | None, typer.Option(help="When it ends, such as 2027-03-31.")] = None,
    days: Annotated[int | None, typer.Option(min=1, max=36_500, help="Or for how long.")] = None,
    same_person: SamePerson = False,
    as_json: Json = False,
) -> None:
    """Let someone who is no member read a team's views."""
    from sync_hermes.api.visibility import GRANT_ACCESS

    if expires and days:
        raise typer.BadParameter("Give --expires or --days, not both.")
    until = system_clock() + timedelta(days) if days else expires
    with connect() as client:
        made = client.call(
            GRANT_ACCESS, team=team, person=person, expires_at=until, same_person=same_person
        )
    if as_json:
        return output.print_json(made)
    if made.is_new_person:
        output.remark(f"There was no {made.person} yet. If that is a slip, use `team revoke`.")
    ends = f"{made.expires_at:%Y-%m-%d %H:%M} UTC" if made.expires_at else "it is revoked"
    return output.say(f"{made.person} may read the views of {made.team} until {ends}.")


@commands.command()
def revoke(team: TeamArgument, person: Handle, as_json: Json = False) -> None:
    """End a read grant."""
    from sync_hermes.api.visibility import REVOKE_ACCESS

    with connect() as client:
        ended = client.call(REVOKE_ACCESS, team=team, person=person)
    if as_json:
        return output.print_json(ended)
    return output.say(f"{ended.person} may no longer read the views of {ended.team}.")


@commands.command()
def grants(
    team: TeamArgument, limit: Limit = 100, offset: Offset = 0, as_json: Json = False
) -> None:
    """List who may read a team's views besides its members."""
    from sync_hermes.api.visibility import LIST_GRANTS

    with connect() as client:
        found = client.call(LIST_GRANTS, team=team, limit=limit, offset=offset)
    if as_json:
        return output.print_json(found)
    output.table(
        ("Person", "Granted (UTC)", "Expires"),
        ((one.person, one.granted_at, one.expires_at or "never") for one in found.grants),
        empty="No grants. `sync-hermes team grant` makes one.",
    )
    return output.more(len(found.grants), offset, found.total)


@commands.command("close-views")
def close_views(team: TeamArgument, as_json: Json = False) -> None:
    """Close a team's views to agents' direct calls."""
    _set_view_access(team, True, as_json)


@commands.command("open-views")
def open_views(team: TeamArgument, as_json: Json = False) -> None:
    """Open a team's views to agents' direct calls."""
    _set_view_access(team, False, as_json)


@commands.command("opt-out")
def opt_out(person: Person = None, as_json: Json = False) -> None:
    """Stop being named in any team's views and suggestions. Your votes still count."""
    _set_naming(person, False, as_json)


@commands.command("opt-in")
def opt_in(person: Person = None, as_json: Json = False) -> None:
    """Be named again in teams' views and suggestions."""
    _set_naming(person, True, as_json)


def _set_view_access(team: str, closed: bool, as_json: bool) -> None:
    from sync_hermes.api.visibility import SET_VIEW_ACCESS

    with connect() as client:
        access = client.call(SET_VIEW_ACCESS, team=team, closed=closed)
    if as_json:
        return output.print_json(access)
    state = "closed" if closed else "open"
    return output.say(f"The views of {access.team} are {state} to agents' direct calls.")


def _set_naming(person: str | None, named: bool, as_json: bool) -> None:
    from sync_hermes.api.visibility import SET_NAMING

    with connect() as client:
        naming = client.call(SET_NAMING, person=person, named=named)
    if as_json:
        return output.print_json(naming)
    return output.say(f"{naming.person} is {'' if named else 'not '}named in team views.")
