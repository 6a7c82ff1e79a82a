"""`login-link` and `sign-out`: start and end a person's console sessions."""

from typing import Annotated

import typer

from sync_hermes.core.settings import Settings
from sync_hermes.core.text import count_of
from sync_hermes.core.urls import DEFAULT_PORT
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.options import Json, Person

commands = typer.Typer()


@commands.command()
def login_link(
    person: Person = None,
    url: Annotated[
        str | None,
        typer.Option(help="The service's address. By default SYNC_URL, or else this machine's."),
    ] = None,
    minutes: Annotated[int, typer.Option(help="How long it is valid, up to 1,440.")] = 15,
    as_json: Json = False,
) -> None:
    """Make a link that signs a person in to the console, once.

    A chat app's preview does not spend it. Whoever has it can sign in, so send it to them alone.
    """
    from sync_hermes.api.sign_ins import CREATE_LOGIN_LINK

    url = url or Settings.from_environment().url or f"http://127.0.0.1:{DEFAULT_PORT}"
    with connect() as client:
        link = client.call(CREATE_LOGIN_LINK, person=person, url=url, minutes=minutes)
    if as_json:
        return output.print_json(link)
    output.remark(f"It signs {link.person} in once, within {count_of(minutes, 'minute')}.")
    return output.say(link.url)


@commands.command()
def sign_out(person: Person = None, as_json: Json = False) -> None:
    """End all of a person's console sessions and unused links, at once."""
    from sync_hermes.api.sign_ins import SIGN_OUT

    with connect() as client:
        done = client.call(SIGN_OUT, person=person)
    if as_json:
        return output.print_json(done)
    ended = count_of(done.ended, "session or link", "sessions and links")
    return output.say(f"Ended {ended} of {done.person}'s.")
