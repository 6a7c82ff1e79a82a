"""The `fleet` commands."""

import typer

from sync_hermes.surfaces.cli.agents_at_work.fleet import agents, costs, messages, rollouts, roster

group = typer.Typer(name="fleet")
for commands in (roster.commands, agents.commands, costs.commands):
    group.add_typer(commands)
for inner in (rollouts.manifest_group, rollouts.rollout_group, messages.group):
    group.add_typer(inner, no_args_is_help=True)
