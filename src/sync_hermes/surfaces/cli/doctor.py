import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sync_hermes.core.errors import SyncError, notes_of
from sync_hermes.core.settings import Settings
from sync_hermes.core.text import count_of
from sync_hermes.hosts.doctor.findings import Finding, failed, passed
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.options import HermesHome, Json

if TYPE_CHECKING:
    from sync_hermes.hosts.doctor.host import Host

commands = typer.Typer()

_STYLES = {"ok": None, "warning": "yellow", "failed": "red"}


@commands.command()
def doctor(
    home: HermesHome = None,
    project: Annotated[
        Path | None, typer.Option(help="Check this Claude Code project instead.")
    ] = None,
    live: Annotated[
        bool, typer.Option("--live", help="Also ask the agent's model a question, and judge it.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Check each link from the store to your agent.

    It names the fix for a broken one, and then exits 1.
    """
    from itertools import chain

    from sync_hermes.hosts.doctor.examination import examine

    if home and project:
        raise typer.BadParameter("Give --home or --project, not both.")
    findings = []
    for finding in chain(_local_store(), examine(_host(home, project), live)):
        findings.append(finding)
        if not as_json:
            _show(finding)
    broken = [finding.name for finding in findings if finding.status == "failed"]
    if as_json:
        print(json.dumps({"ok": not broken, "checks": [f._asdict() for f in findings]}, indent=2))
    if broken:
        raise SyncError(f"{count_of(len(broken), 'check')} failed: {', '.join(broken)}.")


def _host(home: Path | None, folder: Path | None) -> "Host":
    """Unless one is named: Hermes, or else this folder if Claude Code has our skill in it."""
    from sync_hermes.hosts import skill
    from sync_hermes.hosts.claude_code.project import Project
    from sync_hermes.hosts.doctor.in_claude_code import InClaudeCode
    from sync_hermes.hosts.doctor.in_hermes import InHermes
    from sync_hermes.hosts.hermes.home import Home

    hermes, project = Home.at(home), Project((folder or Path()).expanduser().absolute())
    only_here = skill.PROFILE.path_in(project.skills).exists() and not hermes.plugin.exists()
    return InClaudeCode(project) if folder or (only_here and not home) else InHermes(hermes)


def _local_store() -> Iterator[Finding]:
    """Only where there is one: the service may run on another machine."""
    from sync_hermes.app.service import Service
    from sync_hermes.core.database import SQLITE_FILE
    from sync_hermes.language.embedder import Embedder

    settings = Settings.from_environment()
    if settings.url or not (settings.database_url or (settings.home / SQLITE_FILE).exists()):
        return
    name = "store"
    try:
        with Service(settings):
            yield passed(name, "PostgreSQL" if settings.database_url else str(settings.home))
        name = "embedding model"
        Embedder(settings.model_dir).embed(["a test"])
        yield passed(name, str(settings.model_dir or "downloaded"))
    except SyncError as error:
        yield failed(name, " ".join([str(error), *notes_of(error)]))


def _show(finding: Finding) -> None:
    output.say(f"{finding.status:8}{finding.name:17}{finding.detail}", _STYLES[finding.status])
    if finding.fix:
        output.say(f"{'':25}{finding.fix}")
