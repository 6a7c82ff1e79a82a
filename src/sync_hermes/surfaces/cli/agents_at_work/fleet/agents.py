"""`fleet` commands that install, run and check an agent, and show what it produced."""

import logging
import os
import shlex
import signal
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sync_hermes.core.errors import Conflict, Invalid
from sync_hermes.core.files import read_text, replace_file
from sync_hermes.core.settings import Settings
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.agents_at_work.fleet.shared import report
from sync_hermes.surfaces.cli.agents_at_work.ledger.shared import TaskId
from sync_hermes.surfaces.cli.options import Json, Team

if TYPE_CHECKING:
    from sync_hermes.api.client import Transport
    from sync_hermes.api.fleet.roster import Drifts
    from sync_hermes.hosts.connection import Connection

commands = typer.Typer()

AnyTeam = Annotated[str | None, typer.Option("--team", help="The team's handle.")]
Installed = Annotated[
    Path | None,
    typer.Option("--home", help="A home from `fleet install`, in place of team and key."),
]
_CALL_SECONDS = 20


@commands.command()
def install(team: Team, as_json: Json = False) -> None:
    """Write an agent's home and its service unit.

    Run it on the agent's machine, with the agent's key.
    """
    from sync_hermes.api.client import Client
    from sync_hermes.hosts.fleet_executor.runtime import Runtime
    from sync_hermes.hosts.fleet_executor.unit import unit_of

    with _agent_connection(team, None) as (transport, team, connection):
        runtime = Runtime.fetch(Client(transport), team)
        runtime.home.take(runtime.assignment)
        runtime.home.keep_key(connection)
        runtime.reconcile()
    if unit := unit_of(runtime.assignment):
        replace_file(unit.path, unit.text)
    home = runtime.home.folder
    facts = {
        "agent": runtime.assignment.name,
        "home": str(home),
        "unit": unit and str(unit.path),
        "start": unit.start if unit else f"sync-hermes fleet work --home {shlex.quote(str(home))}",
    }
    (output.print_value if as_json else output.facts)(facts)


@commands.command()
def work(
    team: AnyTeam = None,
    home: Installed = None,
    until_idle: Annotated[
        bool, typer.Option("--until-idle", help="Stop once nothing is ready for it.")
    ] = False,
) -> None:
    """Run one agent of the roster.

    Ctrl-C or SIGTERM lets it finish its task and stop. A second one gives the task back.
    """
    from sync_hermes.hosts.fleet_executor.executor import Executor

    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("sync_hermes").setLevel(logging.INFO)
    with _agent_connection(team, home) as (transport, team, _):
        executor = Executor(transport, team)
        for number in (signal.SIGINT, signal.SIGTERM):
            # Drain in a new thread, since the interrupted code may hold a lock that `drain` needs.
            signal.signal(number, lambda *_: threading.Thread(target=executor.drain).start())
        if (fault := executor.work(until_idle=until_idle)) and until_idle:
            raise Conflict(f"This agent is unhealthy. {fault}")


@commands.command()
def check(team: AnyTeam = None, home: Installed = None, as_json: Json = False) -> None:
    """Report where agents differ from the roster.

    With --team it checks every agent, and with --home this machine's. Exits 1 if there is any.
    """
    from sync_hermes.api.fleet.roster import CHECK_FLEET

    if home:
        found = _drift_of(home)
        (output.print_json if as_json else _show_drift)(found)
    elif team:
        found = report(CHECK_FLEET, as_json, _show_drift, team=team)
    else:
        raise typer.BadParameter("Give --team, or --home.")
    if not found.ok:
        raise Conflict("The fleet has drifted from its roster.")


@commands.command("output")
def show_output(
    task_id: TaskId,
    attempt: Annotated[int | None, typer.Option(help="By default, the last.")] = None,
    as_json: Json = False,
) -> None:
    """Show what an agent produced for a task."""
    from sync_hermes.api.fleet.work import GET_OUTPUT

    report(GET_OUTPUT, as_json, lambda kept: output.say(kept.text), id=task_id, attempt=attempt)


def _drift_of(home: Path) -> "Drifts":
    from sync_hermes.api.client import Client
    from sync_hermes.api.fleet.roster import Drift, Drifts
    from sync_hermes.hosts.fleet_executor.runtime import Runtime
    from sync_hermes.hosts.fleet_executor.unit import unit_of

    with _agent_connection(None, home) as (transport, team, _):
        runtime = Runtime.fetch(Client(transport), team)
        stale = runtime.reconcile(write=False)
    if (unit := unit_of(runtime.assignment)) and read_text(unit.path) != unit.text:
        stale.append(str(unit.path))
    found = [f"{name} differs. `fleet install` mends it, unless it is locked." for name in stale]
    if runtime.home.folder.resolve() != home.expanduser().resolve():
        found = [f"Its home is now {runtime.home.folder}. Run `fleet install`."]
    return Drifts(
        ok=not found, drift=[Drift(agent=runtime.assignment.name, what=it) for it in found]
    )


def _show_drift(found: "Drifts") -> None:
    rows = ((one.agent, one.what) for one in found.drift)
    output.table(("Agent", "Drift"), rows, empty="All is as the roster says.")


@contextmanager
def _agent_connection(
    team: str | None, home: Path | None
) -> Iterator[tuple["Transport", str, "Connection"]]:
    if os.name != "posix":
        raise Invalid("An agent of a fleet runs on Linux or macOS.")
    from sync_hermes.api.http import HttpTransport
    from sync_hermes.hosts.connection import Connection
    from sync_hermes.hosts.fleet_executor.home import AgentHome

    settings = Settings.from_environment()
    if home:
        installed = AgentHome(home.expanduser())
        connection, team = installed.connection(), installed.recorded().get("team")
    elif settings.url and settings.api_key:
        connection = Connection.checked(settings.url, settings.api_key)
    else:
        raise Invalid(
            "Set SYNC_URL, and SYNC_API_KEY to the agent's key from `sync-hermes key create AGENT "
            "--scope ledger`."
        )
    if not team:
        raise typer.BadParameter("Give --team, or --home.")
    with closing(HttpTransport(*connection, seconds=_CALL_SECONDS)) as transport:
        yield transport, team, connection
