from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from sync_hermes.core.settings import Settings
from sync_hermes.surfaces.cli.session import connect

if TYPE_CHECKING:
    from sync_hermes.delegation.client.delegating import Delegating
    from sync_hermes.delegation.client.link import Link
    from sync_hermes.delegation.client.remotes import Remotes

RemoteName = Annotated[str, typer.Option("--remote", help="From `delegate remote list`.")]
Skills = Annotated[
    list[str] | None,
    typer.Option("--skill", help="A skill of the remote's. Repeat it for several."),
]


def known_remotes() -> "Remotes":
    from sync_hermes.delegation.client.remotes import Remotes

    return Remotes(Settings.from_environment().home)


def link_to(name: str) -> "Link":
    from sync_hermes.delegation.client.link import Link

    return Link(known_remotes(), name)


@contextmanager
def delegating() -> Iterator["Delegating"]:
    from sync_hermes.delegation.client.delegating import Delegating

    with connect() as ledger:
        yield Delegating(ledger, known_remotes())
