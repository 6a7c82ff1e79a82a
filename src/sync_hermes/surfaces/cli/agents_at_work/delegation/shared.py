"""Options and helpers that the `delegate` commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from sync_hermes.core.settings import Settings
from sync_hermes.surfaces.cli.connection import connect

if TYPE_CHECKING:
    from sync_hermes.hosts.delegation.delegator import Delegator
    from sync_hermes.hosts.delegation.link import Link
    from sync_hermes.hosts.delegation.remotes import Remotes

RemoteName = Annotated[str, typer.Option("--remote", help="From `delegate remote list`.")]
Skills = Annotated[
    list[str] | None,
    typer.Option("--skill", help="A skill of the remote's. Repeat it for several."),
]


def known_remotes() -> "Remotes":
    from sync_hermes.hosts.delegation.remotes import Remotes

    return Remotes(Settings.from_environment().home)


def link_to(name: str) -> "Link":
    from sync_hermes.hosts.delegation.link import Link

    return Link(known_remotes(), name)


@contextmanager
def delegating() -> Iterator["Delegator"]:
    from sync_hermes.hosts.delegation.delegator import Delegator

    with connect() as ledger:
        yield Delegator(ledger, known_remotes())
