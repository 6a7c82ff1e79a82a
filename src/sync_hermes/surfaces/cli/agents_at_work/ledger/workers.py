"""Commands for workers. They need SYNC_URL and a key, since the key identifies the worker."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.agents_at_work.ledger.shared import AnyTeam, TaskId, change, show_task
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.options import Json, Limit, Offset, Team

if TYPE_CHECKING:
    from sync_hermes.api.ledger.work import Worker

commands = typer.Typer()
worker_group = typer.Typer(name="worker")

_Lease = Annotated[str, typer.Option(envvar="SYNC_LEASE", help="From `task claim`.")]
_Seconds = Annotated[int | None, typer.Option(help="How long the lease lasts.")]


@commands.command()
def claim(
    task_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Default: the next.")
    ] = None,
    team: AnyTeam = None,
    lease_seconds: _Seconds = None,
    as_json: Json = False,
) -> None:
    """Take a lease on the most urgent task that is ready for you."""
    from sync_hermes.api.ledger.work import CLAIM_TASK

    with connect() as client:
        claimed = client.call(CLAIM_TASK, task=task_id, team=team, lease_seconds=lease_seconds)
    if as_json:
        return output.print_json(claimed)
    if claimed.task is None:
        return output.say(f"No task. {claimed.why_not}")
    show_task(claimed.task)
    return output.say(f"\nexport SYNC_LEASE={claimed.lease}")


@commands.command()
def heartbeat(
    task_id: TaskId, lease: _Lease, lease_seconds: _Seconds = None, as_json: Json = False
) -> None:
    """Extend your lease."""
    from sync_hermes.api.ledger.work import HEARTBEAT_TASK

    change(HEARTBEAT_TASK, as_json, id=task_id, lease=lease, lease_seconds=lease_seconds)


@commands.command()
def evidence(
    task_id: TaskId,
    lease: _Lease,
    kind: Annotated[
        Literal["test", "review", "artifact", "publication", "log", "eval"], typer.Option()
    ],
    summary: Annotated[str, typer.Option(help="What it shows.")],
    uri: Annotated[str | None, typer.Option(help="Where a reviewer finds it.")] = None,
    file: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="Gives the checksum and URI.")
    ] = None,
    as_json: Json = False,
) -> None:
    """File evidence of your work."""
    from sync_hermes.api.ledger.work import ADD_TASK_EVIDENCE

    record = {"kind": kind, "summary": summary, "uri": uri}
    if file:
        with file.open("rb") as content:
            record["sha256"] = hashlib.file_digest(content, "sha256").hexdigest()
        record["uri"] = uri or file.absolute().as_uri()
    elif not uri:
        raise typer.BadParameter("Give --uri or --file.")
    change(ADD_TASK_EVIDENCE, as_json, id=task_id, lease=lease, **record)


@commands.command()
def submit(
    task_id: TaskId,
    lease: _Lease,
    note: Annotated[str, typer.Option(help="The result, in brief.")] = "",
    as_json: Json = False,
) -> None:
    """Hand in your work. It needs evidence from this attempt."""
    from sync_hermes.api.ledger.work import SUBMIT_TASK

    change(SUBMIT_TASK, as_json, id=task_id, lease=lease, note=note)


@commands.command()
def ask(
    task_id: TaskId,
    question: Annotated[str, typer.Argument()],
    lease: _Lease,
    as_json: Json = False,
) -> None:
    """Ask the requester a question, and give up your lease."""
    from sync_hermes.api.ledger.work import ASK_ON_TASK

    change(ASK_ON_TASK, as_json, id=task_id, lease=lease, question=question)


@commands.command()
def fail(
    task_id: TaskId,
    error: Annotated[str, typer.Argument(help="What went wrong.")],
    lease: _Lease,
    permanent: Annotated[bool, typer.Option("--permanent", help="Do not retry it.")] = False,
    as_json: Json = False,
) -> None:
    """Give up this attempt."""
    from sync_hermes.api.ledger.work import FAIL_TASK

    change(FAIL_TASK, as_json, id=task_id, lease=lease, error=error, permanent=permanent)


@worker_group.command()
def register(
    capabilities: Annotated[list[str] | None, typer.Argument(metavar="[CAPABILITY]...")] = None,
    as_json: Json = False,
) -> None:
    """Say what this key is capable of."""
    from sync_hermes.api.ledger.work import REGISTER_WORKER

    with connect() as client:
        worker = client.call(REGISTER_WORKER, capabilities=capabilities)
    return output.print_json(worker) if as_json else _show_workers([worker])


@worker_group.command()
def health(
    state: Annotated[Literal["healthy", "unhealthy", "draining"], typer.Argument()],
    note: Annotated[str | None, typer.Option(help="What is the matter.")] = None,
    as_json: Json = False,
) -> None:
    """Report this worker's health. Only a healthy one gets tasks."""
    from sync_hermes.api.ledger.work import REPORT_HEALTH

    with connect() as client:
        worker = client.call(REPORT_HEALTH, health=state, note=note)
    return output.print_json(worker) if as_json else _show_workers([worker])


@worker_group.command("list")
def list_workers(team: Team, limit: Limit = 100, offset: Offset = 0, as_json: Json = False) -> None:
    """List the workers of a team's members."""
    from sync_hermes.api.ledger.work import LIST_WORKERS

    with connect() as client:
        found = client.call(LIST_WORKERS, team=team, limit=limit, offset=offset)
    if as_json:
        return output.print_json(found)
    _show_workers(found.workers)
    return output.more(len(found.workers), offset, found.total)


def _show_workers(workers: list["Worker"]) -> None:
    output.table(
        ("Person", "Key", "Health", "Capabilities", "Reported (UTC)", "Note"),
        (
            (w.person, w.key_id, w.health, " ".join(w.capabilities), w.reported_at, w.note)
            for w in workers
        ),
        empty="No workers. A key with the scope `ledger` becomes one at its first claim.",
    )
