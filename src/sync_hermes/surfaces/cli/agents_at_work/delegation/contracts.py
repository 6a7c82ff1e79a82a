"""`delegate` commands on a planned contract: approve, submit, follow and review it."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.agents_at_work.delegation.shared import delegating
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.options import Json, Limit, Offset

commands = typer.Typer()

ContractFile = Annotated[Path, typer.Option("--contract", help="The file that `plan` wrote.")]
TaskId = Annotated[str, typer.Option("--task-id", help="As in hdt-0123456789abcdef.")]


class Verdict(StrEnum):
    APPROVED = "approved"
    REJECTED = "rejected"


@commands.command()
def approve(
    contract: ContractFile,
    phrase: Annotated[str, typer.Option(help="Exactly as the owner typed it.")],
    as_json: Json = False,
) -> None:
    """Make a receipt for a contract. It is good once, for 30 minutes."""
    with delegating() as work:
        held = work.approve(contract, phrase)
    until = held.receipt_expires_at and held.receipt_expires_at.isoformat()
    _report({"receipt_id": held.receipt_id, "task_id": held.id, "expires_at": until}, as_json)


@commands.command()
def submit(contract: ContractFile, as_json: Json = False) -> None:
    """Hand a contract to its worker, and return at once. Repeating this never runs it twice."""
    from sync_hermes.hosts.delegation.delegator import NotApproved

    try:
        with delegating() as work:
            _report(work.submit(contract), as_json)
    except NotApproved:
        _report({"status": "BLOCKED_APPROVAL"}, as_json)
        raise


@commands.command()
def status(
    task_id: TaskId,
    wait: Annotated[int, typer.Option(min=0, help="Up to this many seconds, for its end.")] = 0,
    as_json: Json = False,
) -> None:
    """Ask the worker for a task's status."""
    with delegating() as work:
        _report(work.status(task_id, wait), as_json)


@commands.command()
def result(task_id: TaskId, as_json: Json = False) -> None:
    """Fetch the cleaned result, marked as untrusted. The whole one stays on the remote."""
    from sync_hermes.hosts.delegation.reporting import envelope_of

    with delegating() as work:
        envelope = envelope_of(*work.result(task_id))
    # Always JSON, so that no line of the untrusted answer can be mistaken for our own output.
    if as_json:
        return output.print_value(envelope)
    return output.say(json.dumps(envelope, indent=2, ensure_ascii=False))


@commands.command()
def cancel(task_id: TaskId, as_json: Json = False) -> None:
    """Stop a task and all that it started.

    A task that was not submitted is withdrawn.
    """
    with delegating() as work:
        _report(work.cancel(task_id), as_json)


@commands.command()
def review(
    task_id: TaskId,
    verdict: Annotated[Verdict, typer.Option()],
    note: Annotated[str, typer.Option(help="What you checked for yourself, and how.")],
    as_json: Json = False,
) -> None:
    """Record your own check of a result. Until then its ledger task is not completed."""
    from sync_hermes.api.contracts import REVIEW_CONTRACT

    with connect() as ledger:
        held = ledger.call(REVIEW_CONTRACT, id=task_id, verdict=verdict, note=note)
    _report({"task_id": held.id, "review": held.review, "state": held.state}, as_json)


@commands.command()
def report(task_id: TaskId, as_json: Json = False) -> None:
    """Say what was agreed, done, touched and verified."""
    from sync_hermes.hosts.delegation.reporting import report_of

    with delegating() as work:
        _report(report_of(*work.result(task_id)), as_json)


@commands.command("list")
def list_contracts(limit: Limit = 50, offset: Offset = 0, as_json: Json = False) -> None:
    """List your contracts, each with its status as last heard."""
    from sync_hermes.api.contracts import LIST_CONTRACTS

    with connect() as ledger:
        found = ledger.call(LIST_CONTRACTS, limit=limit, offset=offset)
    if as_json:
        return output.print_json(found)
    output.table(
        ("Task", "Planned", "Remote", "Mode", "Status", "Ledger", "Title"),
        (
            (c.id, c.planned_at, c.remote, c.mode, c.last_heard, c.state, c.title)
            for c in found.contracts
        ),
        empty="There is none. `sync-hermes delegate plan` writes one.",
    )
    return output.more(len(found.contracts), offset, found.total)


def _report(facts: dict[str, Any], as_json: bool) -> None:
    (output.print_value if as_json else output.facts)(facts)
