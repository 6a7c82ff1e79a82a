"""`task` commands for requesters and reviewers: review, answer, cancel, reassign and the like."""

from typing import Annotated, Literal

import typer

from sync_hermes.surfaces.cli.agents_at_work.ledger.shared import Note, TaskId, change
from sync_hermes.surfaces.cli.options import Json

commands = typer.Typer()

_Blocker = Annotated[str, typer.Argument(help="The task that must be completed first.")]


@commands.command()
def review(
    task_id: TaskId,
    verdict: Annotated[Literal["approved", "changes_requested", "rejected"], typer.Argument()],
    note: Note = "",
    attempt: Annotated[int | None, typer.Option(help="Refuse if there is a later attempt.")] = None,
    as_json: Json = False,
) -> None:
    """Judge work that another member submitted."""
    from sync_hermes.api.ledger.tasks import REVIEW_TASK

    change(REVIEW_TASK, as_json, id=task_id, verdict=verdict, note=note, attempt=attempt)


@commands.command()
def publish(
    task_id: TaskId,
    uri: Annotated[str, typer.Argument(help="Where it was published.")],
    summary: Annotated[str, typer.Option(help="What was published.")] = "Published.",
    as_json: Json = False,
) -> None:
    """Record a publication, which completes approved work."""
    from sync_hermes.api.ledger.tasks import PUBLISH_TASK

    change(PUBLISH_TASK, as_json, id=task_id, uri=uri, summary=summary)


@commands.command()
def answer(task_id: TaskId, text: Annotated[str, typer.Argument()], as_json: Json = False) -> None:
    """Answer a worker's question."""
    from sync_hermes.api.ledger.tasks import ANSWER_TASK

    change(ANSWER_TASK, as_json, id=task_id, answer=text)


@commands.command()
def cancel(task_id: TaskId, note: Note = "", as_json: Json = False) -> None:
    """Cancel a task, and void its lease."""
    from sync_hermes.api.ledger.tasks import CANCEL_TASK

    change(CANCEL_TASK, as_json, id=task_id, note=note)


@commands.command()
def reopen(task_id: TaskId, note: Note = "", as_json: Json = False) -> None:
    """Reopen a failed or cancelled task, or release an imported one."""
    from sync_hermes.api.ledger.tasks import REOPEN_TASK

    change(REOPEN_TASK, as_json, id=task_id, note=note)


@commands.command()
def assign(
    task_id: TaskId,
    person: Annotated[str | None, typer.Argument(help="Omit it for any member.")] = None,
    as_json: Json = False,
) -> None:
    """Change who may claim a task."""
    from sync_hermes.api.ledger.tasks import ASSIGN_TASK

    change(ASSIGN_TASK, as_json, id=task_id, assignee=person)


@commands.command()
def prioritize(
    task_id: TaskId,
    priority: Annotated[int, typer.Argument(help="From 0, the most urgent, to 4.")],
    as_json: Json = False,
) -> None:
    """Change a task's priority."""
    from sync_hermes.api.ledger.tasks import PRIORITIZE_TASK

    change(PRIORITIZE_TASK, as_json, id=task_id, priority=priority)


@commands.command()
def block(task_id: TaskId, blocker: _Blocker, as_json: Json = False) -> None:
    """Make a task wait for another."""
    from sync_hermes.api.ledger.tasks import BLOCK_TASK

    change(BLOCK_TASK, as_json, id=task_id, blocker=blocker)


@commands.command()
def unblock(task_id: TaskId, blocker: _Blocker, as_json: Json = False) -> None:
    """Remove a dependency."""
    from sync_hermes.api.ledger.tasks import UNBLOCK_TASK

    change(UNBLOCK_TASK, as_json, id=task_id, blocker=blocker)
