"""`delegate plan` and `delegate draft`, which write a contract."""

import os
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sync_hermes.core.settings import Settings
from sync_hermes.core.text import shorten
from sync_hermes.standalone.contracts.modes import Mode
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.agents_at_work.delegation.shared import (
    RemoteName,
    Skills,
    known_remotes,
)
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.options import Json

if TYPE_CHECKING:
    from sync_hermes.hosts.delegation.planning import Request

commands = typer.Typer()


class Workflow(StrEnum):
    CALL_SUMMARY = "call-summary"
    TICKET_TRIAGE = "ticket-triage"


Manifest = Annotated[
    Path | None, typer.Option("--action-manifest", help="JSON: what the owner approves.")
]
Agent = Annotated[str | None, typer.Option(help="Who asks. Default: guessed from the environment.")]
MaxTurns = Annotated[int, typer.Option(help="The most calls of the model.")]
Seconds = Annotated[int, typer.Option(help="The run is killed after this long.")]


@commands.command()
def plan(
    remote: RemoteName,
    title: Annotated[str, typer.Option()],
    mode: Annotated[Mode, typer.Option(case_sensitive=False, metavar="MODE", help=", ".join(Mode))],
    target: Annotated[str, typer.Option(help="One that the remote allows in that mode.")],
    task_file: Annotated[Path, typer.Option(help="The task, with its payload.")],
    acceptance_file: Annotated[Path | None, typer.Option(help="How to tell it is done.")] = None,
    manifest: Manifest = None,
    skills: Skills = None,
    agent: Agent = None,
    max_turns: MaxTurns = 30,
    seconds: Seconds = 900,
    as_json: Json = False,
) -> None:
    """Write a contract for work on a remote machine.

    It prints the contract's hash and its approval phrase. The remote is not contacted.
    """
    from sync_hermes.hosts.delegation.planning import Request, manifest_in, text_in

    request = Request(
        title=title,
        mode=mode,
        target=target,
        task=text_in(task_file),
        acceptance=text_in(acceptance_file) if acceptance_file else None,
        manifest=manifest and manifest_in(manifest),
        skills=skills or [],
        requesting_agent=agent or _calling_agent(),
        max_turns=max_turns,
        seconds=seconds,
    )
    _plan(remote, request, as_json)


@commands.command()
def draft(
    workflow: Workflow,
    remote: RemoteName,
    payload_file: Annotated[Path | None, typer.Option(help="The call, or the tickets.")] = None,
    manifest: Manifest = None,
    target: Annotated[str, typer.Option()] = "hermes",
    skills: Skills = None,
    agent: Agent = None,
    max_turns: MaxTurns = 30,
    seconds: Seconds = 900,
    as_json: Json = False,
) -> None:
    """Plan a call summary or a ticket triage. It returns a draft, and sends nothing.

    With --payload-file it is REPORT_ONLY. With --action-manifest it is PRIVATE_READ, and fetches.
    """
    from sync_hermes.hosts.delegation.planning import Request, manifest_in, text_in

    if (payload_file is None) == (manifest is None):
        raise typer.BadParameter("Give either --payload-file or --action-manifest.")
    request = Request(
        title=f"{workflow} of {payload_file.name[:100] if payload_file else 'fetched items'}",
        mode=Mode.REPORT_ONLY if payload_file else Mode.PRIVATE_READ,
        target=target,
        task=text_in(payload_file) if payload_file else "Fetch the items that the manifest names.",
        manifest=manifest and manifest_in(manifest),
        skills=skills or [],
        workflow=workflow,
        requesting_agent=agent or _calling_agent(),
        max_turns=max_turns,
        seconds=seconds,
    )
    _plan(remote, request, as_json)


def _calling_agent() -> str:
    signs = {"CLAUDECODE": "claude-code", "CODEX_SANDBOX": "codex", "HERMES_SESSION_ID": "hermes"}
    return next((name for sign, name in signs.items() if sign in os.environ), "unnamed")


def _plan(remote: str, request: "Request", as_json: bool) -> None:
    from sync_hermes.core.clock import system_clock
    from sync_hermes.hosts.delegation import planning
    from sync_hermes.hosts.delegation.escaping import escape_invisible
    from sync_hermes.standalone.contracts.contract import Approval

    contract = planning.draw_up(known_remotes().get(remote), request, system_clock())
    with connect() as ledger:
        path = planning.enter(contract, ledger, Settings.from_environment().home)
    planned = {"task_id": contract.id, "contract": str(path), "sha256": contract.sha256}
    scope = {
        "remote": remote,
        "mode": contract.mode,
        "may": contract.may,
        "target": contract.target,
    }
    if as_json:
        approval = {"approval": contract.approval, "approval_phrase": contract.phrase}
        bound = {"manifest": contract.manifest, "warnings": contract.warnings}
        return output.print_value(planned | scope | bound | approval)
    at_most = f"{contract.max_turns} turns, in {contract.seconds:,} seconds"
    more = {"skills": contract.skills, "at_most": at_most}
    output.facts({"title": contract.title} | planned | scope | more)
    if contract.mode.needs_approval:
        # Shown in full, since these texts direct the run wherever the manifest leaves it a choice.
        for name, text in (("task", contract.task), ("acceptance", contract.acceptance)):
            if text:  # Later lines get a prefix, so that none can be mistaken for our own output.
                output.say(f"{name}: " + escape_invisible(text.rstrip()).replace("\n", "\n  | "))
        output.say(f"\n{escape_invisible(contract.manifest)}")
    else:
        output.facts({"task": shorten(contract.task, 300)})
    for warning in contract.warnings:
        output.say(f"\n{warning}", "bold")
    then = {
        Approval.NONE: f"It needs no approval. Next: sync-hermes delegate submit --contract {path}",
        Approval.PHRASE: f"To approve exactly this, {contract.owner} types:\n  {contract.phrase}"
        f'\nThen: sync-hermes delegate approve --contract {path} --phrase "THAT", and submit.',
        Approval.SIGNED: f"{contract.owner} approves it in the console, or with a human key and:"
        f"\n  {contract.phrase}",
    }
    return output.say(f"\n{then[contract.approval]}")
