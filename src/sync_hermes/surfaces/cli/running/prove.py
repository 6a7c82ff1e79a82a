"""`prove`: tests the running service's security controls, and prints the verdicts."""

import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sync_hermes.core.errors import Forbidden, SyncError
from sync_hermes.core.settings import Settings
from sync_hermes.core.urls import DEFAULT_PORT, service_url
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.options import Json

if TYPE_CHECKING:
    from sync_hermes.surfaces.prove.verdicts import Finding

commands = typer.Typer()

_STYLES = {"in_force": None, "not_checked": "yellow", "not_in_force": "red"}


@commands.command()
def prove(
    url: Annotated[
        str | None,
        typer.Option(
            help=f"The service. Default: this machine, at setup's port or {DEFAULT_PORT}."
        ),
    ] = None,
    home: Annotated[
        Path | None,
        typer.Option(
            exists=True, file_okay=False, help="Also probe Hermes, in a copy of this home."
        ),
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Probe only this control. It may be repeated."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Test that the running service enforces its security controls.

    For the operator. It uses throwaway identities, and removes them. It exits 1 if a control is not
    in force, or if a probe could not tell.
    """
    from sync_hermes.app.service import Service
    from sync_hermes.surfaces.prove import runner
    from sync_hermes.surfaces.prove.controls import CONTROLS

    if unknown := [name for name in only or () if name not in CONTROLS]:
        known = ", ".join(CONTROLS)
        raise typer.BadParameter(f"There is no control {unknown[0]!r}. The controls are {known}.")
    settings = Settings.from_environment()
    if settings.url:
        raise Forbidden(
            "Only the operator may prove. Run it where the store is, with --url and no SYNC_URL."
        )
    address = _local_url(settings) if url is None else service_url(url)
    _clean_up_when_stopped()
    with Service(settings) as service:
        show = (lambda _: None) if as_json else _show
        report = runner.prove(service, address, home, only or (), show, output.remark)
    if as_json:
        output.print_json(report)
    else:
        output.say(f"\n{report.summary}")
    if not report.ok:
        raise SyncError(report.fault)


def _clean_up_when_stopped() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Under nohup, SIGHUP is ignored and must stay so.
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, signal.default_int_handler)


def _local_url(settings: Settings) -> str:
    from sync_hermes.surfaces.cli.start.setup.saved import SavedSetup

    last = SavedSetup.load(settings.home)
    return f"http://127.0.0.1:{last.port if last else DEFAULT_PORT}"


def _show(finding: "Finding") -> None:
    verdict = finding.verdict.value
    output.say(f"{verdict.replace('_', ' '):14}{finding.name}", _STYLES[verdict])
    output.say(f"{'':14}{finding.evidence}")
