"""`key`: create, list and revoke API keys."""

from typing import Annotated

import typer

from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.options import Json, Limit, Offset, Person

group = typer.Typer(name="key")


@group.command()
def create(
    person: Person = None,
    human: Annotated[
        bool, typer.Option("--human", help="For the person's own hands. It can record and delete.")
    ] = False,
    scope: Annotated[list[str] | None, typer.Option(help="More for an agent: ledger.")] = None,
    label: Annotated[str | None, typer.Option(help="A reminder of where it is used.")] = None,
    as_json: Json = False,
) -> None:
    """Create a key, for an agent unless --human. It is printed once, alone on standard output."""
    from sync_hermes.api.access import CREATE_KEY

    with connect() as client:
        issued = client.call(CREATE_KEY, person=person, human=human, scopes=scope, label=label)
    if as_json:
        return output.print_json(issued)
    output.remark(f"{issued.person}'s {issued.kind} key, {issued.id}. It cannot be shown again.")
    return output.say(issued.key)


@group.command("list")
def list_keys(
    person: Person = None, limit: Limit = 100, offset: Offset = 0, as_json: Json = False
) -> None:
    """List keys. The operator sees everyone's."""
    from sync_hermes.api.access import LIST_KEYS

    with connect() as client:
        found = client.call(LIST_KEYS, person=person, limit=limit, offset=offset)
    if as_json:
        return output.print_json(found)
    output.table(
        ("Id", "Person", "Kind", "Label", "Created (UTC)", "Revoked"),
        (
            (k.id, k.person, " ".join([k.kind, *k.scopes]), k.label, k.created_at, k.revoked_at)
            for k in found.keys
        ),
        empty="No keys. Make one with `sync-hermes key create PERSON`.",
    )
    return output.more(len(found.keys), offset, found.total)


@group.command()
def revoke(
    key_id: Annotated[str, typer.Argument(metavar="ID", help="From `key list`.")],
    as_json: Json = False,
) -> None:
    """Revoke a key, at once."""
    from sync_hermes.api.access import REVOKE_KEY

    with connect() as client:
        key = client.call(REVOKE_KEY, id=key_id)
    if as_json:
        return output.print_json(key)
    return output.say(f"Revoked {key.person}'s {key.kind} key {key.id}.")
