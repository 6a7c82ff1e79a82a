"""`fathom`: connect a team to the Fathom notetaker, and capture its past meetings."""

import os
import sys
from typing import Annotated

import typer

from sync_hermes.core.errors import Unavailable
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.my_team.meetings import NoWait, show_capture, wait_for_capture
from sync_hermes.surfaces.cli.options import Json, Team

group = typer.Typer(name="fathom")


@group.command("connect")
def connect_fathom(team: Team, as_json: Json = False) -> None:
    """Store a team's Fathom key and webhook secret.

    They are read from FATHOM_API_KEY and FATHOM_WEBHOOK_SECRET. With neither set, it asks for the
    key. Both are stored encrypted.
    """
    from sync_hermes.api.fathom import CONNECT_FATHOM

    key, secret = (
        os.environ.get(f"FATHOM_{name}", "").strip() for name in ("API_KEY", "WEBHOOK_SECRET")
    )
    if not (key or secret) and sys.stdin.isatty():
        key = typer.prompt("Fathom API key", hide_input=True, err=True).strip()
    with connect() as client:
        made = client.call(
            CONNECT_FATHOM, team=team, key=key or None, webhook_secret=secret or None
        )
    if as_json:
        return output.print_json(made)
    output.say(f"{made.team} is connected. Its webhook is the service's {made.webhook_path}.")
    if not made.takes_webhooks:
        output.say("Add that in Fathom, and run this again with FATHOM_WEBHOOK_SECRET set.")
    return None


@group.command()
def disconnect(team: Team, as_json: Json = False) -> None:
    """Forget the key and the secret. The decisions stay."""
    from sync_hermes.api.fathom import DISCONNECT_FATHOM

    with connect() as client:
        gone = client.call(DISCONNECT_FATHOM, team=team)
    return output.print_json(gone) if as_json else output.say(f"{gone.team} is disconnected.")


@group.command()
def backfill(
    team: Team,
    since: Annotated[str, typer.Option(help="A date, such as 2026-01-01.")],
    no_wait: NoWait = False,
    as_json: Json = False,
) -> None:
    """Capture every meeting since a date. Those captured before add nothing."""
    from sync_hermes.api.captures import GET_CAPTURE
    from sync_hermes.api.fathom import BACKFILL_FATHOM

    failed = 0
    with output.progress_bar() as progress, connect(progress) as client:
        made = client.call(BACKFILL_FATHOM, team=team, since=since)
        made = made if no_wait else wait_for_capture(client, team, made, progress)
        for id_ in () if no_wait else made.captures:
            one = wait_for_capture(
                client, team, client.call(GET_CAPTURE, team=team, id=id_), progress
            )
            output.remark(f"{one.title or one.id}: {one.error or one.summary}")
            failed += bool(one.error)
    if failed:
        raise Unavailable(
            f"{failed} of {len(made.captures)} were not captured. Run this again to retry."
        )
    show_capture(made, team, as_json)
