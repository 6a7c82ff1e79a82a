"""The `delegate` commands."""

import os

import typer

from sync_hermes.core.errors import Forbidden
from sync_hermes.surfaces.cli.agents_at_work.delegation import contracts, deployment, plans, remotes

_INSIDE_A_RUN = "SYNC_RUN_MARK"


def _check_depth() -> None:
    if _INSIDE_A_RUN in os.environ:
        raise Forbidden("A delegated run may not delegate. Depth is one.")


group = typer.Typer(name="delegate", callback=_check_depth)
group.add_typer(remotes.group, no_args_is_help=True)
for commands in (plans.commands, contracts.commands, deployment.commands):
    group.add_typer(commands)
