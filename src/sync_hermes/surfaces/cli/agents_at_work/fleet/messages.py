"""`fleet message`: send, list and acknowledge messages between agents."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.agents_at_work.fleet.shared import report
from sync_hermes.surfaces.cli.options import Json, Limit, Offset, Team

if TYPE_CHECKING:
    from sync_hermes.api.fleet.messages import AgentMessages

group = typer.Typer(name="message", help="Messages between agents. These need a key.")

_Kind = Literal["question", "answer", "status", "hand_off", "review_request"]


@group.command()
def send(
    to: Annotated[str, typer.Argument(help="A member's handle.")],
    text: str,
    team: Team,
    kind: Annotated[_Kind, typer.Option()] = "status",
    task: Annotated[str | None, typer.Option(help="The task that it is about.")] = None,
    answers: Annotated[int | None, typer.Option(help="For an answer: the question's id.")] = None,
    as_json: Json = False,
) -> None:
    """Send a message."""
    from sync_hermes.api.fleet.messages import SEND_MESSAGE

    report(
        SEND_MESSAGE, as_json, team=team, to=to, text=text, kind=kind, task=task, answers=answers
    )


@group.command("list")
def list_messages(
    team: Team,
    sent: Annotated[bool, typer.Option("--sent", help="Those that you sent.")] = False,
    acknowledged: Annotated[bool, typer.Option("--all", help="Acknowledged ones too.")] = False,
    limit: Limit = 50,
    offset: Offset = 0,
    as_json: Json = False,
) -> None:
    """List your messages that are not acknowledged, oldest first."""
    from sync_hermes.api.fleet.messages import LIST_MESSAGES

    def show(found: "AgentMessages") -> None:
        rows = ((m.id, m.sent_at, m.sender, m.to, m.kind, m.task, m.text) for m in found.messages)
        output.table(("Id", "Sent", "From", "To", "Kind", "Task", "Text"), rows, "There is none.")
        output.more(len(found.messages), offset, found.total)

    which = {"sent": sent, "acknowledged": acknowledged, "limit": limit, "offset": offset}
    report(LIST_MESSAGES, as_json, show, team=team, **which)


@group.command()
def acknowledge(ids: list[int], team: Team, as_json: Json = False) -> None:
    """Say that you have dealt with these messages."""
    from sync_hermes.api.fleet.messages import ACKNOWLEDGE_MESSAGES

    report(ACKNOWLEDGE_MESSAGES, as_json, team=team, ids=ids)
