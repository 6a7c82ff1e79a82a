"""`fleet` commands that apply a roster, and show it and the fleet's status."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sync_hermes.core.errors import Invalid, NotFound
from sync_hermes.core.text import count_of, shorten
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.agents_at_work.fleet.shared import report, show_rollout
from sync_hermes.surfaces.cli.options import Json, Limit, Offset, Team

if TYPE_CHECKING:
    from sync_hermes.api.fleet.roster import AppliedRoster
    from sync_hermes.api.fleet.work import AgentStatus, FleetStatus

commands = typer.Typer()


@commands.command()
def apply(
    path: Annotated[Path, typer.Argument(metavar="ROSTER", help="A file of YAML or JSON.")],
    team: Team,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the diff.")] = False,
    as_json: Json = False,
) -> None:
    """Declare a team's machines, endpoints, harnesses and agents. Running agents follow."""
    from sync_hermes.api.fleet.roster import APPLY_ROSTER
    from sync_hermes.core.yaml_files import read_document

    if not path.is_file():
        raise NotFound(
            f"There is no file {path}. docs/agents-at-work/fleet.md has a roster to start from."
        )
    if not (isinstance(written := read_document(path), dict) and "agents" in written):
        raise Invalid(f"{path} is no roster. It needs `agents`.")

    def show(applied: "AppliedRoster") -> None:
        output.diff(applied.diff or "It is as it was.")
        done = "This was a dry run." if dry_run else "Applied."
        output.say(f"{done} {team} has {count_of(len(applied.roster.agents), 'agent')}.")

    report(APPLY_ROSTER, as_json, show, team=team, roster=written, dry_run=dry_run)


@commands.command()
def roster(team: Team, as_json: Json = False) -> None:
    """Show the roster in force, with its derived homes and ports."""
    from sync_hermes.api.fleet.roster import GET_ROSTER

    def show(applied: "AppliedRoster") -> None:
        output.say(applied.roster.model_dump_json(indent=2, exclude_defaults=True))

    report(GET_ROSTER, as_json, show, team=team)


@commands.command()
def status(team: Team, limit: Limit = 100, offset: Offset = 0, as_json: Json = False) -> None:
    """Show each agent's health and work, and this month's cost.

    It also shows what is stuck.
    """
    from sync_hermes.api.fleet.work import GET_FLEET_STATUS

    def show(fleet: "FleetStatus") -> None:
        output.table(
            ("Agent", "Machine", "Health", "Doing", "Manifest", "Model", "Cost", "Note"),
            map(_row, fleet.agents),
            empty=f"{team} has no fleet. Declare one with `sync-hermes fleet apply`.",
        )
        output.more(len(fleet.agents), offset, fleet.total)
        if fleet.stuck:
            output.say("\nStuck", "bold")
            stuck = (
                (s.task, s.cause, s.agent, s.since, shorten(s.detail, 100)) for s in fleet.stuck
            )
            output.table(("Task", "Cause", "Agent", "Since", "Detail"), stuck)
        if fleet.rollout:
            output.say()
            show_rollout(fleet.rollout)
        tokens = fleet.spent.tokens_in + fleet.spent.tokens_out
        output.say(f"\nThis month: {tokens:,} tokens. Cost: {fleet.spent.money}.")
        for budget in fleet.budgets:
            output.say(budget.text, None if budget.state == "ok" else "bold")

    report(GET_FLEET_STATUS, as_json, show, team=team, limit=limit, offset=offset)


def _row(agent: "AgentStatus") -> tuple[object, ...]:
    doing = f"reviews {agent.task}" if agent.is_reviewing else agent.task
    note = " ".join(filter(None, (agent.note, agent.rescue and f"Rescue: {agent.rescue}.")))
    runtime = agent.manifest and agent.manifest[:12], agent.model
    return agent.name, agent.machine, agent.health, doing, *runtime, agent.spent.money, note
