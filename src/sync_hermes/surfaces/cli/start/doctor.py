"""`doctor`: checks each step from the store to the agent. `setup` runs the same checks."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sync_hermes.core.errors import SyncError, notes_of
from sync_hermes.core.settings import Settings
from sync_hermes.core.text import count_of
from sync_hermes.hosts.doctor.findings import Finding, any_failed, failed, passed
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
    """Check your setup, and say how to fix what is broken.

    It checks each step from the store to your agent, and exits 1 if one is broken.
    """
    if home and project:
        raise typer.BadParameter("Give --home or --project, not both.")
    findings = collect_findings(checks(_host(home, project), live), as_json)
    if as_json:
        print(json.dumps(summary(findings), indent=2))
    raise_if_failed(findings)


def checks(host: "Host", live: bool = False) -> Iterator[Finding]:
    from sync_hermes.hosts.doctor.checks import examine

    yield from local_store()
    for finding in examine(host, live):
        is_down = finding.name == "service" and finding.status == "failed"
        yield finding._replace(fix=_how_to_restart(host) or finding.fix) if is_down else finding


def collect_findings(found: Iterable[Finding], as_json: bool) -> list[Finding]:
    """Collects the findings and prints each as it arrives, since some checks are slow."""
    findings = []
    for finding in found:
        findings.append(finding)
        if not as_json:
            _show(finding)
    return findings


def summary(findings: list[Finding]) -> dict[str, object]:
    return {"ok": not any_failed(findings), "checks": [one._asdict() for one in findings]}


def raise_if_failed(findings: list[Finding]) -> None:
    if broken := [finding.name for finding in findings if finding.status == "failed"]:
        raise SyncError(f"{count_of(len(broken), 'check')} failed: {', '.join(broken)}.")


def _how_to_restart(host: "Host") -> str | None:
    """Returns restart advice if `service install` manages the agent's service, or else None."""
    from sync_hermes.hosts.supervision.lifecycle import status

    kept, connection = status(Settings.from_environment().home), host.connection()
    if connection and connection.url == kept.url:
        how = "service install" + (" --background" if kept.supervisor == "background" else "")
        return f"Start it again with `sync-hermes {how}`. Its log is {kept.log}."
    return None


def _host(home: Path | None, folder: Path | None) -> "Host":
    """Returns the agent to check: the one that a flag names, or else the first that is set up.

    It tries Hermes, Claude Code in this folder, and then the agent of the last `setup`.
    """
    from sync_hermes.hosts import skill
    from sync_hermes.hosts.claude_code.project import Project
    from sync_hermes.hosts.doctor.in_claude_code import InClaudeCode
    from sync_hermes.hosts.doctor.in_hermes import InHermes
    from sync_hermes.hosts.hermes.home import Home
    from sync_hermes.surfaces.cli.start.setup.agents import agent_of
    from sync_hermes.surfaces.cli.start.setup.saved import SavedSetup

    start = (folder or Path()).expanduser().absolute()
    project = Project.around(start)
    if folder:
        return InClaudeCode(project, start)
    hermes = Home.at(home)
    only_here = skill.PROFILE.path_in(project.skills).exists() and not hermes.plugin.exists()
    if not (home or only_here or hermes.plugin.exists()):
        last = SavedSetup.load(Settings.from_environment().home)
        agent = last and agent_of(last.agent or "none", last.folder)
        # If `setup` ran for another profile of the same Hermes, check the active profile instead.
        if agent and not (agent.kind == "hermes" and Home(agent.folder).root == hermes.root):
            return agent.host()
    return InClaudeCode(project, start) if only_here and not home else InHermes(hermes)


def has_store(settings: Settings) -> bool:
    from sync_hermes.core.database import SQLITE_FILE

    return bool(settings.database_url) or (settings.home / SQLITE_FILE).exists()


def local_store() -> Iterator[Finding]:
    """Checks the store and the embedding model, unless the service is on another machine."""
    from sync_hermes.app.service import Service
    from sync_hermes.core.language.embedder import Embedder

    settings = Settings.from_environment()
    if settings.url or not has_store(settings):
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
