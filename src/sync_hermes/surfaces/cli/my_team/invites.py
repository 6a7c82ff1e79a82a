"""`join`, and the `team` commands that create, list and withdraw invites."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sync_hermes.core.settings import Settings
from sync_hermes.core.text import count_of
from sync_hermes.core.urls import DEFAULT_PORT, is_loopback
from sync_hermes.hosts.consent import UNSAID, Consent
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.my_agent.consent import (
    Evaluate,
    Reflect,
    SendMessages,
    resolve_consent,
)
from sync_hermes.surfaces.cli.options import Handle, HermesHome, Json, Limit, Offset, TeamArgument

if TYPE_CHECKING:
    from sync_hermes.api.invites import Joined

commands = typer.Typer()
team_commands = typer.Typer()


@team_commands.command()
def invite(
    team: TeamArgument,
    person: Handle,
    url: Annotated[
        str | None,
        typer.Option(help="The service, as they reach it. Default: SYNC_URL, or this machine's."),
    ] = None,
    role: Annotated[
        Literal["owner", "admin", "member"],
        typer.Option(help="At most your own. A member keeps a higher one."),
    ] = "member",
    days: Annotated[int, typer.Option(help="How long it is valid, up to 30.")] = 7,
    as_json: Json = False,
) -> None:
    """Make a one-time link for a person to join with.

    The link also sets up their own agent. It replaces their earlier invite to the team. What admins
    recorded for them is theirs to accept. Whoever has the link can become the person, so send it to
    them alone.
    """
    from sync_hermes.api.invites import CREATE_INVITE

    url = url or Settings.from_environment().url or f"http://127.0.0.1:{DEFAULT_PORT}"
    with connect() as client:
        made = client.call(CREATE_INVITE, team=team, person=person, url=url, role=role, days=days)
    if as_json:
        return output.print_json(made)
    who = f"{made.person} (a new handle)" if made.is_new_person else made.person
    where = f"{made.team} (a new team)" if made.is_new_team else made.team
    output.remark(
        f"With this link, {who} joins {where} as {made.role}: once, within "
        f"{count_of(days, 'day')}. Send it to them alone."
    )
    if is_loopback(made.url):
        output.remark("It works only on this machine. For another, give --url.")
    return output.say(made.url)


@team_commands.command()
def invites(
    team: TeamArgument, limit: Limit = 100, offset: Offset = 0, as_json: Json = False
) -> None:
    """List a team's open invites."""
    from sync_hermes.api.invites import LIST_INVITES

    with connect() as client:
        found = client.call(LIST_INVITES, team=team, limit=limit, offset=offset)
    if as_json:
        return output.print_json(found)
    output.table(
        ("Person", "Role", "Invited by", "Expires (UTC)"),
        ((i.person, i.role, i.invited_by or "the operator", i.expires_at) for i in found.invites),
        empty="No open invites. Make one with `sync-hermes team invite TEAM PERSON`.",
    )
    return output.more(len(found.invites), offset, found.total)


@team_commands.command()
def uninvite(team: TeamArgument, person: Handle, as_json: Json = False) -> None:
    """Withdraw a person's invite, at once."""
    from sync_hermes.api.invites import WITHDRAW_INVITE

    with connect() as client:
        ended = client.call(WITHDRAW_INVITE, team=team, person=person)
    if as_json:
        return output.print_json(ended)
    return output.say(f"{ended.person}'s invite to {ended.team} is withdrawn.")


@commands.command()
def join(
    link: Annotated[str, typer.Argument(help="From `team invite`.")],
    home: HermesHome = None,
    project: Annotated[
        Path | None,
        typer.Option(
            file_okay=False, help="Set up Claude Code there, and Hermes only with --home."
        ),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Overwrite a key that is there already.")
    ] = False,
    send_messages: SendMessages = None,
    reflect: Reflect = None,
    evaluate: Evaluate = None,
    as_json: Json = False,
) -> None:
    """Accept an invite: set up your agent, and get your own link into the console.

    Run it yourself, and not through the agent, which must not see that link. It needs no key and
    no store. The folder is checked first, so a fault there does not spend the invite.
    """
    from sync_hermes.api.client import Client
    from sync_hermes.api.http import HttpTransport
    from sync_hermes.api.invites import ACCEPT_INVITE, GET_INVITE
    from sync_hermes.hosts.claude_code.project import Project
    from sync_hermes.hosts.connection import Connection
    from sync_hermes.hosts.hermes.home import Home
    from sync_hermes.hosts.joining import InClaudeCode, InHermes, Link

    at = Link.read(link)
    if at.is_in_the_clear:
        output.remark(f"Your keys travel unencrypted to {at.url}. Ask its operator for https.")
    with closing(HttpTransport(at.url, at.token)) as transport:
        client = Client(transport)
        orchestrator = client.call(GET_INVITE).orchestrator
        places: dict[str, InHermes | InClaudeCode] = {}  # Keyed by command-line flag.
        if home or not project:
            places["--home"] = InHermes(Home.at(home), orchestrator)
        if project:
            places["--project"] = InClaudeCode(Project(project.expanduser().absolute()))
        with _on_failure("Your invite is not spent."):
            for place in places.values():
                place.check(at.url, replace)
            flags, in_hermes = Consent(send_messages, reflect, evaluate), "--home" in places
            consent = resolve_consent(
                flags, UNSAID, at.url, has_a_model=in_hermes, may_ask=not as_json
            )
        joined = client.call(ACCEPT_INVITE, url=at.url)

    with _on_failure(
        f"{joined.person} has joined {joined.team}, but the agent is not set up. "
        f"{_sign_in_text(joined)}\nThen follow {at.url}/docs/agent-skill."
    ):
        connection = Connection.checked(at.url, joined.key)
        remarks = [
            remark for place in places.values() for remark in place.install(connection, consent)
        ]
    _report(joined, {flag: place.folder for flag, place in places.items()}, remarks, as_json)


@contextmanager
def _on_failure(remark: str) -> Iterator[None]:
    try:
        yield
    except BaseException:  # Also on Ctrl-C, since the remark may hold the only sign-in link.
        output.remark(remark)
        raise


def _sign_in_text(joined: "Joined") -> str:
    return (
        "This link signs you in to the console, once, until "
        f"{joined.console_url_expires_at:%Y-%m-%d %H:%M} UTC. It is saved nowhere, so open it now, "
        f"and keep it from your agent:\n  {joined.console_url}"
    )


def _report(joined: "Joined", folders: dict[str, Path], remarks: list[str], as_json: bool) -> None:
    for remark in remarks:
        output.remark(remark)
    if as_json:
        facts = joined.model_dump(mode="json", exclude={"key"})
        more = {"folders": list(map(str, folders.values())), "remarks": remarks}
        print(json.dumps(facts | more, indent=2))
        return
    output.say(f"{joined.person} has joined {joined.team}, as {joined.role}.")
    for flag, folder in folders.items():
        output.say(
            f"The agent is set up in {folder}. Restart it, and check the chain with\n"
            f"  sync-hermes doctor {flag} {folder}"
        )
    output.say(f"\n{_sign_in_text(joined)}")
