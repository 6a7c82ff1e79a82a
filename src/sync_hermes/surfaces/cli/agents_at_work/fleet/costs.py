"""`fleet` commands for costs, retention periods and pruning."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.agents_at_work.fleet.shared import report
from sync_hermes.surfaces.cli.options import Json, Limit, Offset, Team

if TYPE_CHECKING:
    from sync_hermes.api.fleet.costs import Costs, Periods, Pruned

commands = typer.Typer()

_Period = Annotated[str | None, typer.Option(metavar="DAYS", help="Or `forever`.")]


@commands.command()
def cost(
    team: Team,
    by: Annotated[Literal["agent", "task", "model"], typer.Option()] = "agent",
    order: Annotated[Literal["cost", "tokens"], typer.Option(help="The most first.")] = "cost",
    since: Annotated[str | None, typer.Option(help="A date. Default: this month's first.")] = None,
    limit: Limit = 50,
    offset: Offset = 0,
    as_json: Json = False,
) -> None:
    """Show tokens and money. A price that is not known shows as unknown."""
    from sync_hermes.api.fleet.costs import GET_COSTS

    def show(costs: "Costs") -> None:
        other = "(the service)" if by == "agent" else "(none)"
        lines = [*((one.name or other, one) for one in costs.lines), ("The team", costs.team)]
        rows = ((name, f"{it.tokens_in:,}", f"{it.tokens_out:,}", it.money) for name, it in lines)
        output.table((by.capitalize(), "Tokens in", "Tokens out", "Cost"), rows)
        output.more(len(costs.lines), offset, costs.total)

    asked = {"team": team, "by": by, "order": order, "since": since}
    report(GET_COSTS, as_json, show, **asked, limit=limit, offset=offset)


@commands.command()
def retention(team: Team, as_json: Json = False) -> None:
    """Show how long things are kept. `fleet prune` changes that."""
    from sync_hermes.api.fleet.costs import GET_PERIODS

    report(GET_PERIODS, as_json, _show_periods, team=team)


@commands.command()
def prune(
    team: Team,
    transcripts: Annotated[int | None, typer.Option(metavar="DAYS")] = None,
    outputs: _Period = None,
    messages: _Period = None,
    snapshots: _Period = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count.")] = False,
    as_json: Json = False,
) -> None:
    """Set how long things are kept, and delete what is older.

    It deletes at once, and then each day.
    """
    from sync_hermes.api.fleet.costs import PRUNE

    def show(pruned: "Pruned") -> None:
        _show_periods(pruned.periods, pruned.deleted, "Would go" if dry_run else "Deleted")
        if dry_run:
            output.say("This was a dry run: nothing was changed.")

    days = {"outputs": outputs, "messages": messages, "snapshots": snapshots}
    report(PRUNE, as_json, show, team=team, transcripts=transcripts, dry_run=dry_run, **days)


def _show_periods(
    periods: "Periods", deleted: dict[str, int] | None = None, heading: str = ""
) -> None:
    rows = [
        (name, "forever" if days is None else days, *([deleted[name]] if deleted else ()))
        for name, days in periods
    ]
    output.table(("What", "Days kept", heading)[: len(rows[0])], rows)
