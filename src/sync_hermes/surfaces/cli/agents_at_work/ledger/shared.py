"""Options and output helpers that the ledger's commands share."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect

if TYPE_CHECKING:
    from sync_hermes.api.ledger.models import HistoryEntry, Task, TaskSummary
    from sync_hermes.api.operation import Operation

TaskId = Annotated[str, typer.Argument(metavar="ID", help="Such as t42.")]
Note = Annotated[str, typer.Option(help="Why, for the history.")]
AnyTeam = Annotated[str | None, typer.Option("--team", help="Only this team's.")]


def change(operation: "Operation[Any, Task]", as_json: bool, **arguments: Any) -> None:
    with connect() as client:
        task = client.call(operation, **arguments)
    if as_json:
        output.print_json(task)
    else:
        output.say(f"{task.id} is {state_of(task)}: {task.title}")


def state_of(task: "TaskSummary") -> str:
    return f"{task.state} ({task.cause})" if task.cause else task.state


def show_task(task: "Task") -> None:
    output.say(f"{task.id} {task.title}", "bold")
    origin = task.origin and " ".join(str(v) for v in task.origin.model_dump().values() if v)
    facts = {
        "State": f"{state_of(task)} {task.detail}".strip(),
        "Team": task.team,
        "Priority": str(task.priority),
        "Requester": task.requester,
        "Assignee": task.assignee,
        "Worker": task.worker,
        "Needs": ", ".join(task.capabilities),
        "Lease until": task.lease_expires_at and f"{task.lease_expires_at:%Y-%m-%d %H:%M:%S} UTC",
        "Not before": task.not_before and f"{task.not_before:%Y-%m-%d %H:%M:%S} UTC",
        "Links": ", ".join(f"{link.task} ({link.kind}, {link.state})" for link in task.links),
        "Workflow": task.workflow and f"{task.workflow}, step {task.step}",
        "Origin": origin or task.imported_as,
        "Summary": task.summary,
    }
    for label, value in facts.items():
        if value:
            output.say(f"{label + ':':13}{' '.join(value.split())}")
    if task.description:
        output.paragraph(f"\n{task.description}")
    if task.evidence:
        output.say()
        output.table(
            ("Attempt", "Evidence", "URI", "Summary", "SHA-256"),
            ((e.attempt, e.kind, e.uri, e.summary, e.sha256) for e in task.evidence),
        )
    output.say()
    for entry in task.history:
        output.say(history_line(entry))


def history_line(entry: "HistoryEntry") -> str:
    by = f" by {entry.by}" if entry.by else ""
    note = f": {' '.join(entry.note.split())}" if entry.note else ""
    return f"{entry.at:%Y-%m-%d %H:%M:%S}  {entry.state:13}{entry.action}{by}{note}"
