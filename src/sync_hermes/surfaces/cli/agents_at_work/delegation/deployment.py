"""`delegate` commands that check, install and roll back the worker on a remote machine."""

import json
from difflib import unified_diff
from pathlib import Path
from typing import Annotated, Any

import typer

from sync_hermes.core.errors import Conflict, NotFound
from sync_hermes.core.text import shorten
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.agents_at_work.delegation.shared import (
    RemoteName,
    known_remotes,
    link_to,
)
from sync_hermes.surfaces.cli.options import HermesHome, Json

commands = typer.Typer()

Phrase = Annotated[str, typer.Option(help="Exactly as `deployment-plan` gave it.")]


@commands.command()
def doctor(
    remote: Annotated[str | None, typer.Option(help="Needed if there are several.")] = None,
    live: Annotated[bool, typer.Option("--live", help="Also make one tiny model call.")] = False,
    as_json: Json = False,
) -> None:
    """Check a remote's identity, worker and Hermes. Exits 1 unless it is READY."""
    from sync_hermes.hosts.delegation.release import Release

    names = [remote] if remote else [one.name for one in known_remotes().all()]
    if not names:
        raise NotFound("There is no remote. Add one with `sync-hermes delegate remote add`.")
    if len(names) > 1:
        raise typer.BadParameter("Name one, from `delegate remote list`.", param_hint="--remote")
    link = link_to(names[0])
    reply = link.ask("doctor", 240, live=live)
    found = {name: reply.get(name) for name in ("host", "user", "hermes_version", "release")}
    is_current = found["release"] == Release.of(link.remote.policy).id
    status = reply.get("status") or "READY"
    report = {"status": status, "remote": names[0], "live": live, **found, "is_current": is_current}
    (output.print_value if as_json else output.facts)(report)
    if not is_current:
        output.remark("Its worker has other code or settings than this. See `deployment-plan`.")
    if status != "READY":
        raise Conflict(shorten(str(reply.get("why")), 600))


@commands.command("deployment-plan")
def deployment_plan(remote: RemoteName, as_json: Json = False) -> None:
    """Show what an install or a rollback would change.

    It gives the approval phrase for each, and changes nothing.
    """
    from sync_hermes.hosts.delegation import deployment

    link = link_to(remote)
    plan = deployment.plan(link)
    installed = plan.installed_policy and json.dumps(
        plan.installed_policy, indent=2, sort_keys=True
    )
    policies = (installed or "").splitlines(), link.remote.policy.text.splitlines()
    diff = "\n".join(unified_diff(*policies, "installed", "to install", lineterm="", n=2))
    facts = {
        "remote": remote,
        **link.expected,
        "worker_path": link.remote.worker_path,
        "release": plan.release.id,
        "files": len(plan.release.files),
        "installed": plan.state["current"],
        "previous": plan.state["previous"],
        "is_current": plan.is_current,
        "faults": plan.faults,
        "forced_command": link.worker_command,
        "install_phrase": plan.install_phrase,
        "rollback_phrase": plan.rollback_phrase,
    }
    if as_json:
        return output.print_value(facts | {"policy_diff": diff})
    output.diff(diff)
    output.facts(facts)
    return output.say("\nAn install writes only in that path, as that user, and restarts nothing.")


@commands.command("install-remote")
def install_remote(remote: RemoteName, phrase: Phrase, as_json: Json = False) -> None:
    """Install the worker beside the last one, and switch to it. A failure undoes itself."""
    from sync_hermes.hosts.delegation import deployment

    _verified(deployment.install(link_to(remote), phrase), as_json)


@commands.command("verify-remote")
def verify_remote(remote: RemoteName, as_json: Json = False) -> None:
    """Check that the installed worker is intact.

    It compares the files' bytes and modes with what this version would install.
    """
    from sync_hermes.hosts.delegation import deployment

    plan = deployment.plan(link_to(remote))
    is_other = plan.state["current"] not in (None, plan.release.id)
    other = ["It is another release than this one, with these settings, would install."] * is_other
    _verified({"state": plan.state, "faults": plan.faults + other}, as_json)


@commands.command("rollback-remote")
def rollback_remote(remote: RemoteName, phrase: Phrase, as_json: Json = False) -> None:
    """Switch the worker back to the release before."""
    from sync_hermes.hosts.delegation import deployment

    _verified(deployment.rollback(link_to(remote), phrase), as_json)


@commands.command("install-skill")
def install_skill(
    home: HermesHome = None,
    project: Annotated[
        Path | None, typer.Option(file_okay=False, help="For Claude Code: its project's folder.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Give your local agent the hermes-delegation skill."""
    from sync_hermes.hosts import skill
    from sync_hermes.hosts.claude_code.project import Project
    from sync_hermes.hosts.hermes.home import Home

    skills = Project(project.expanduser().absolute()).skills if project else Home.at(home).skills
    for remark in skill.install(skills, [skill.DELEGATION]):
        output.remark(remark)
    (output.print_value if as_json else output.facts)(
        {"skill": str(skill.DELEGATION.path_in(skills))}
    )


def _verified(found: dict[str, Any], as_json: bool) -> None:
    state, faults = found["state"], found["faults"]
    facts = {"ok": not faults, "installed": state["current"], "previous": state["previous"]}
    (output.print_value if as_json else output.facts)(facts | {"faults": faults})
    if faults:
        raise Conflict(f"The worker is not as it should be. {shorten(faults[0], 300)}")
