"""The `fleet` and `secret` commands."""

import typer

from sync_hermes.surfaces.cli.fleet import costs, messages, rollouts, roster, secrets, working

group = typer.Typer(name="fleet", help="Agents that do the ledger's tasks unattended.")
for commands in (roster.commands, working.commands, costs.commands):
    group.add_typer(commands)
for inner in (rollouts.manifest_group, rollouts.rollout_group, messages.group):
    group.add_typer(inner, no_args_is_help=True)

secret_group = secrets.group
