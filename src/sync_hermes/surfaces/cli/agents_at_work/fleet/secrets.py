"""`secret`: store a team's secrets, say who may ask for them, and rotate the encryption key."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sync_hermes.core.errors import Invalid
from sync_hermes.core.files import read_text
from sync_hermes.core.settings import Settings
from sync_hermes.core.text import count_of
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.agents_at_work.fleet.shared import report
from sync_hermes.surfaces.cli.options import Json, Limit, Offset, Team

if TYPE_CHECKING:
    from sync_hermes.api.fleet.secrets import RotatedKey, SecretGrants, Secrets

group = typer.Typer(name="secret")

Name = Annotated[str, typer.Argument(help="The secret's name.")]


@group.command("set")
def put(
    name: Name,
    team: Team,
    allow: Annotated[
        list[str] | None, typer.Option(help="A member who may ask for it. Repeat it for several.")
    ] = None,
    file: Annotated[Path | None, typer.Option(exists=True, help="A file with the value.")] = None,
    as_json: Json = False,
) -> None:
    """Keep a secret. Its value comes from a file, standard input or a prompt, and never a flag."""
    from sync_hermes.api.fleet.secrets import PUT_SECRET

    if file:
        value = read_text(file, megabytes=1)
    elif sys.stdin.isatty():
        value = typer.prompt("Its value", hide_input=True, err=True)
    else:
        value = sys.stdin.read(1 << 20)
    if not (value := value.rstrip("\r\n")):
        raise Invalid("The value is empty. Pipe it in, or give --file.")
    report(PUT_SECRET, as_json, team=team, name=name, value=value, allow=allow)


@group.command()
def allow(
    name: Name,
    team: Team,
    people: Annotated[list[str] | None, typer.Argument(help="With none, nobody may.")] = None,
    as_json: Json = False,
) -> None:
    """Replace the list of who may ask for a secret."""
    from sync_hermes.api.fleet.secrets import PUT_SECRET

    report(PUT_SECRET, as_json, team=team, name=name, allow=people or [])


@group.command("list")
def list_secrets(team: Team, limit: Limit = 100, offset: Offset = 0, as_json: Json = False) -> None:
    """List the secrets, without their values."""
    from sync_hermes.api.fleet.secrets import LIST_SECRETS

    def show(found: "Secrets") -> None:
        rows = ((one.name, one.changed_at, ", ".join(one.allow)) for one in found.secrets)
        output.table(("Secret", "Changed", "Allowed"), rows, "There is none. See `secret set`.")
        output.more(len(found.secrets), offset, found.total)

    report(LIST_SECRETS, as_json, show, team=team, limit=limit, offset=offset)


@group.command()
def delete(name: Name, team: Team, as_json: Json = False) -> None:
    """Delete a secret. The record of its grants stays."""
    from sync_hermes.api.fleet.secrets import DELETE_SECRET

    report(DELETE_SECRET, as_json, lambda _: output.say(f"Deleted {name}."), team=team, name=name)


@group.command()
def grants(team: Team, limit: Limit = 50, offset: Offset = 0, as_json: Json = False) -> None:
    """List who was given a handle, and why. Denials are in `audit list`."""
    from sync_hermes.api.fleet.secrets import LIST_SECRET_GRANTS

    def show(found: "SecretGrants") -> None:
        rows = ((g.at, g.name, g.person, g.purpose, g.redeemed_at) for g in found.grants)
        output.table(("When", "Secret", "To", "Purpose", "Redeemed"), rows, "None was given.")
        output.more(len(found.grants), offset, found.total)

    report(LIST_SECRET_GRANTS, as_json, show, team=team, limit=limit, offset=offset)


@group.command("rotate-key")
def rotate_key(
    retire: Annotated[
        bool, typer.Option("--retire", help="Afterwards: forget the old keys.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Encrypt everything under a new key.

    For the operator. The service can keep running.
    """
    from sync_hermes.api.fleet.secrets import ROTATE_KEY

    def show(rotated: "RotatedKey") -> None:
        output.say(f"{count_of(rotated.encrypted_anew, 'value')} encrypted anew.")
        if not Settings.from_environment().encryption_key:
            output.say(
                "Back up encryption.key, and then run this with --retire."
                if rotated.old_keys
                else "No old key is held. Backups from before still need theirs."
            )
        elif not rotated.old_keys:
            output.say("To rotate, first set SYNC_ENCRYPTION_KEY to NEW,OLD on every replica.")
        elif rotated.encrypted_anew:
            output.say("Run this again, until it finds nothing.")
        else:
            output.say("You can take the old key out of SYNC_ENCRYPTION_KEY.")

    report(ROTATE_KEY, as_json, show, retire=retire)
