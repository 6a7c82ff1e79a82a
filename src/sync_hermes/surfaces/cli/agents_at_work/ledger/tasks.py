"""`task`: the command group, with the commands that create, list and follow tasks."""

import time
from typing import Annotated

import typer

from sync_hermes.core.errors import RateLimited, SyncError, Unavailable
from sync_hermes.core.text import shorten
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.agents_at_work.ledger import jobs, management, task_import, workers
from sync_hermes.surfaces.cli.agents_at_work.ledger.shared import (
    AnyTeam,
    TaskId,
    change,
    history_line,
    show_task,
    state_of,
)
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.options import Json, Limit, Offset, Person, Team

group = typer.Typer(name="task")
for commands in (management.commands, workers.commands, task_import.commands, jobs.commands):
    group.add_typer(commands)

_Handle = Annotated[str | None, typer.Option(help="Only this person's.")]


@group.command()
def create(
    title: Annotated[str, typer.Argument(help="What is to be done, in a line.")],
    team: Team,
    description: Annotated[str, typer.Option(help="And how to tell that it is done.")] = "",
    priority: Annotated[int, typer.Option(help="From 0, the most urgent, to 4.")] = 2,
    depends_on: Annotated[list[str] | None, typer.Option(help="A task to wait for.")] = None,
    capability: Annotated[list[str] | None, typer.Option(help="What its worker needs.")] = None,
    assignee: Annotated[str | None, typer.Option(help="The only member who may claim it.")] = None,
    max_attempts: Annotated[int, typer.Option(help="How many attempts may time out or fail.")] = 5,
    review: Annotated[bool, typer.Option(help="Whether another member must approve it.")] = True,
    publication: Annotated[bool, typer.Option(help="Whether it must be published.")] = False,
    issue: Annotated[str | None, typer.Option(help="The URL of the issue behind it.")] = None,
    idempotency_key: Annotated[str | None, typer.Option(help="Makes a repeat harmless.")] = None,
    as_json: Json = False,
) -> None:
    """Put a task on a team's ledger."""
    from sync_hermes.api.ledger.tasks import CREATE_TASK

    change(
        CREATE_TASK,
        as_json,
        team=team,
        title=title,
        description=description,
        priority=priority,
        depends_on=depends_on,
        capabilities=capability,
        assignee=assignee,
        max_attempts=max_attempts,
        requires_review=review,
        requires_publication=publication,
        origin=issue and {"type": "external_issue", "url": issue},
        idempotency_key=idempotency_key,
    )


@group.command("list")
def list_tasks(
    team: AnyTeam = None,
    state: Annotated[str | None, typer.Option(help="Such as open or needs_review.")] = None,
    unfinished: Annotated[
        bool, typer.Option("--unfinished", help="Only what is going on.")
    ] = False,
    stuck: Annotated[bool, typer.Option("--stuck", help="Only tasks that are stuck.")] = False,
    priority: Annotated[int | None, typer.Option(help="Only this priority.")] = None,
    requester: _Handle = None,
    assignee: _Handle = None,
    worker: _Handle = None,
    only_jobs: Annotated[bool, typer.Option("--jobs", help="The service's own jobs.")] = False,
    limit: Limit = 50,
    offset: Offset = 0,
    as_json: Json = False,
) -> None:
    """List tasks, newest first."""
    from sync_hermes.api.ledger.tasks import LIST_TASKS

    which = {"state": state, "unfinished": unfinished, "priority": priority, "jobs": only_jobs}
    whose = {"team": team, "requester": requester, "assignee": assignee, "worker": worker}
    with connect() as client:
        found = client.call(LIST_TASKS, **which, **whose, stuck=stuck, limit=limit, offset=offset)
    if as_json:
        return output.print_json(found)
    output.table(
        ("Id", "State", "P", "Team", "Title", "With", "Since (UTC)"),
        (
            (
                t.id,
                state_of(t),
                t.priority,
                t.team,
                shorten(t.title),
                t.worker or t.assignee,
                t.changed_at,
            )
            for t in found.tasks
        ),
        empty="No such tasks. Make one with `sync-hermes task create`.",
    )
    return output.more(len(found.tasks), offset, found.total)


@group.command()
def show(task_id: TaskId, as_json: Json = False) -> None:
    """Show a task, with its evidence and history."""
    from sync_hermes.api.ledger.tasks import GET_TASK

    with connect() as client:
        task = client.call(GET_TASK, id=task_id)
    return output.print_json(task) if as_json else show_task(task)


@group.command()
def watch(
    task_id: TaskId,
    interval: Annotated[float, typer.Option(min=0.1, help="Seconds between looks.")] = 2,
    as_json: Json = False,
) -> None:
    """Follow a task to its end. Exits 1 unless it is completed."""
    from sync_hermes.api.ledger.models import State
    from sync_hermes.api.ledger.tasks import GET_TASK

    shown = 0
    with connect() as client:
        task = client.call(GET_TASK, id=task_id)
        while True:
            for entry in task.history[shown:]:
                (output.remark if as_json else output.say)(history_line(entry))
            shown = len(task.history)
            if task.state.is_finished:
                break
            time.sleep(interval)
            try:
                task = client.call(GET_TASK, id=task_id)
            except (RateLimited, Unavailable) as error:  # The service may be restarting.
                output.remark(f"Still watching. {error}")
    if as_json:
        output.print_json(task)
    if task.state is not State.COMPLETED:
        raise SyncError(f"{task.id} ended as {state_of(task)}. {task.detail}")


@group.command()
def waiting(
    person: Person = None, limit: Limit = 50, offset: Offset = 0, as_json: Json = False
) -> None:
    """List the work that needs you.

    That is questions, reviews, drafts, and stuck or finished tasks.
    """
    from sync_hermes.api.ledger.waiting import GET_WAITING

    with connect() as client:
        found = client.call(GET_WAITING, person=person, limit=limit, offset=offset)
    if as_json:
        return output.print_json(found)
    rows = ((item.kind, item.team, item.text) for item in found.items)
    output.table(("Kind", "Team", "What"), rows, empty="Nothing is waiting.")
    return output.more(len(found.items), offset, found.total)


@group.command()
def dismiss(
    task_ids: Annotated[list[str], typer.Argument(metavar="ID...")], as_json: Json = False
) -> None:
    """Drop stuck or finished tasks from your waiting list."""
    from sync_hermes.api.ledger.waiting import DISMISS_WAITING

    with connect() as client:
        done = client.call(DISMISS_WAITING, ids=task_ids)
    if as_json:
        return output.print_json(done)
    return output.say(f"Dismissed {', '.join(done.dismissed) or 'nothing'}.")
