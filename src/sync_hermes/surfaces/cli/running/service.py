"""`service`: keep the service running in the background."""

import json
import os
from typing import TYPE_CHECKING, Annotated

import typer

from sync_hermes.core.errors import Invalid, NotFound, Unavailable
from sync_hermes.core.settings import Settings
from sync_hermes.core.urls import DEFAULT_PORT, service_url
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.options import Json
from sync_hermes.surfaces.cli.running.serve import serve

if TYPE_CHECKING:
    from sync_hermes.hosts.supervision.lifecycle import Status

group = typer.Typer(name="service")

Port = Annotated[
    int | None, typer.Option(min=1, max=65535, help=f"Default: as before, or {DEFAULT_PORT}.")
]

NO_MANAGER = "There is no systemd user manager or launchd here, so it runs in the background."


@group.command()
def install(
    port: Port = None,
    public_url: Annotated[
        str | None, typer.Option(help="Where a tunnel or a proxy offers it. '' for none.")
    ] = None,
    background: Annotated[
        bool, typer.Option("--background", help="Start it now only, with no unit.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Start the service now and at each login.

    It installs a systemd user unit or a launchd agent. It takes this shell's settings along. Run it
    again to restart the service, as after an upgrade.
    """
    from sync_hermes.hosts.supervision import lifecycle
    from sync_hermes.hosts.supervision.plan import Plan
    from sync_hermes.surfaces.cli.start.setup.saved import SavedSetup

    settings = Settings.from_environment()
    if settings.url:
        raise Invalid("SYNC_URL is set. Unset it, to run a service of this machine's own store.")
    before = Plan.load(settings.home) or SavedSetup.load(settings.home)
    port = port or (before.port if before else DEFAULT_PORT)
    plan = lifecycle.prepare(settings, port, not background, public_url and service_url(public_url))
    if plan.supervisor == "background" and not background:
        output.remark(NO_MANAGER)
    output.remark("Starting the service...")
    lifecycle.start(settings.home, plan)
    output.remark(lifecycle.promise_of(plan))
    if before and before.port != port:
        output.remark("The port has changed. `sync-hermes setup` tells your agent.")
    _show(lifecycle.status(settings.home), as_json)


@group.command()
def status(as_json: Json = False) -> None:
    """Show whether the service runs, and where its unit and log are.

    Exits 1 if it does not run.
    """
    from sync_hermes.hosts.supervision import lifecycle

    home = Settings.from_environment().home
    found = lifecycle.status(home)
    _show(found, as_json)
    if not found.running:
        state = "does not answer" if found.supervisor else "is not installed"
        raise Unavailable(
            f"The service of {home} {state}. `sync-hermes service install` starts it."
        )


@group.command()
def remove(as_json: Json = False) -> None:
    """Stop the service, and do not start it at login.

    Its unit and its copy of the settings are deleted. The store stays.
    """
    from sync_hermes.hosts.supervision import lifecycle

    home = Settings.from_environment().home
    removed = lifecycle.remove(home)
    if as_json:
        return print(json.dumps({"removed": removed}, indent=2))
    if removed:
        return output.say(f"The service is stopped, and stays so. Your data is still in {home}.")
    return output.say(f"No service is installed for {home}.")


@group.command(hidden=True)
def run() -> None:
    """Run `serve` with the settings that `install` saved.

    This is the command that the installed unit runs.
    """
    from sync_hermes.hosts.supervision.plan import CARRIED, Plan
    from sync_hermes.hosts.supervision.process import become_the_service

    home = Settings.from_environment().home
    plan = Plan.load(home)
    if plan is None:
        raise NotFound(f"No service is installed for {home}. Run `sync-hermes service install`.")
    become_the_service(home)
    for name in CARRIED:
        os.environ.pop(name, None)
    os.environ.update(plan.environment)
    serve(port=plan.port, public_url=plan.public_url)


def _show(found: "Status", as_json: bool) -> None:
    if as_json:
        print(json.dumps(found._asdict(), indent=2))
    elif found.supervisor:
        output.say(f"{'Running' if found.running else 'Not running'} at {found.url}", "bold")
        facts = {"By": found.supervisor, "Process": found.pid, "Unit": found.unit, "Log": found.log}
        for name, fact in facts.items():
            if fact:
                output.say(f"{name:9}{fact}")
