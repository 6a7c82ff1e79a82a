"""`workflow`: start, follow and cancel a plan of several tasks."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sync_hermes.core.errors import Invalid
from sync_hermes.core.text import fold, shorten
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.agents_at_work.ledger.shared import AnyTeam, state_of
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.options import Json, Limit, Offset, Team

if TYPE_CHECKING:
    from sync_hermes.api.ledger.workflows import Workflow, WorkflowSummary
    from sync_hermes.api.operation import Operation

group = typer.Typer(name="workflow")

_WorkflowId = Annotated[str, typer.Argument(metavar="ID", help="Such as w7.")]


@group.command()
def start(
    plan: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="YAML or JSON.")],
    team: Team,
    idempotency_key: Annotated[str | None, typer.Option(help="Makes a repeat harmless.")] = None,
    as_json: Json = False,
) -> None:
    """Start every step of a plan, or none."""
    from sync_hermes.api.ledger.workflows import START_WORKFLOW
    from sync_hermes.work.ledger.readers.plan import read_plan

    flags = {"team": team} | ({"idempotency_key": idempotency_key} if idempotency_key else {})
    planned = read_plan(plan)
    if fold(str(planned.get("team", team))) != fold(team):
        raise Invalid(f"{plan} names another team than --team does. Make the two agree.")
    _call_and_show(START_WORKFLOW, planned | flags, as_json)


@group.command()
def show(workflow_id: _WorkflowId, as_json: Json = False) -> None:
    """Show a workflow's steps."""
    from sync_hermes.api.ledger.workflows import GET_WORKFLOW

    _call_and_show(GET_WORKFLOW, {"id": workflow_id}, as_json)


@group.command()
def cancel(workflow_id: _WorkflowId, as_json: Json = False) -> None:
    """Cancel every step that is not finished."""
    from sync_hermes.api.ledger.workflows import CANCEL_WORKFLOW

    _call_and_show(CANCEL_WORKFLOW, {"id": workflow_id}, as_json)


@group.command("list")
def list_workflows(
    team: AnyTeam = None, limit: Limit = 50, offset: Offset = 0, as_json: Json = False
) -> None:
    """List workflows, newest first."""
    from sync_hermes.api.ledger.workflows import LIST_WORKFLOWS

    with connect() as client:
        found = client.call(LIST_WORKFLOWS, team=team, limit=limit, offset=offset)
    if as_json:
        return output.print_json(found)
    output.table(
        ("Id", "State", "Team", "Title", "Steps", "Started (UTC)"),
        (
            (w.id, w.state, w.team, shorten(w.title), _counts(w), w.created_at)
            for w in found.workflows
        ),
        empty="No workflows. Start one with `sync-hermes workflow start PLAN`.",
    )
    return output.more(len(found.workflows), offset, found.total)


def _call_and_show(
    operation: "Operation[Any, Workflow]", arguments: dict[str, Any], as_json: bool
) -> None:
    with connect() as client:
        workflow = client.call(operation, **arguments)
    if as_json:
        return output.print_json(workflow)
    output.say(f"{workflow.id} {workflow.title}: {workflow.state} ({_counts(workflow)})", "bold")
    return output.table(
        ("Task", "Step", "State", "After", "With"),
        (
            (
                step.id,
                step.step,
                state_of(step),
                ", ".join(step.after),
                step.worker or step.assignee,
            )
            for step in workflow.steps
        ),
    )


def _counts(workflow: "WorkflowSummary") -> str:
    return ", ".join(f"{count} {state}" for state, count in workflow.counts.items())
