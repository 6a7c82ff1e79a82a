"""`correction`: dispute a signal, withdraw a quote, or undo either."""

from typing import TYPE_CHECKING, Annotated

import typer

from sync_hermes.core.text import shorten
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.options import Json, Limit, Offset, Person

if TYPE_CHECKING:
    from sync_hermes.api.profiles import Correction

group = typer.Typer(name="correction")


@group.command()
def dispute(
    signal: Annotated[str, typer.Option(help="Its name, such as thrift or long_term.")],
    person: Person = None,
    note: Annotated[str | None, typer.Option(help="Why. No agent sees it.")] = None,
    as_json: Json = False,
) -> None:
    """Say that a signal does not describe you. Your agent is told so."""
    from sync_hermes.api.profiles import DISPUTE_SIGNAL

    with connect() as client:
        made = client.call(DISPUTE_SIGNAL, person=person, signal=signal, note=note)
    _show("Disputed", made, as_json)


@group.command()
def withdraw(
    quote: Annotated[str, typer.Option(help="The quote, or enough of it to tell it apart.")],
    person: Person = None,
    as_json: Json = False,
) -> None:
    """Take a quote out of the evidence, wherever you said it. The choice stays."""
    from sync_hermes.api.profiles import WITHDRAW_QUOTE

    with connect() as client:
        made = client.call(WITHDRAW_QUOTE, person=person, quote=quote)
    _show("Withdrew", made, as_json)


@group.command("list")
def list_corrections(
    person: Person = None, limit: Limit = 50, offset: Offset = 0, as_json: Json = False
) -> None:
    """List a person's corrections, newest first."""
    from sync_hermes.api.profiles import LIST_CORRECTIONS

    with connect() as client:
        found = client.call(LIST_CORRECTIONS, person=person, limit=limit, offset=offset)
    if as_json:
        return output.print_json(found)
    output.table(
        ("Id", "Made (UTC)", "Kind", "Of", "Note"),
        ((c.id, c.made_at, c.kind, _subject(c), shorten(c.note or "")) for c in found.corrections),
        empty="No corrections. Make one with `sync-hermes correction dispute` or `withdraw`.",
    )
    return output.more(len(found.corrections), offset, found.total)


@group.command()
def undo(
    correction_id: Annotated[str, typer.Argument(metavar="ID", help="From `correction list`.")],
    as_json: Json = False,
) -> None:
    """Take back a dispute or a withdrawal."""
    from sync_hermes.api.profiles import UNDO_CORRECTION

    with connect() as client:
        undone = client.call(UNDO_CORRECTION, id=correction_id)
    if as_json:
        return output.print_json(undone)
    return output.say(f"Took back the {undone.kind} of {_subject(undone)}.")


def _show(verb: str, made: "Correction", as_json: bool) -> None:
    if as_json:
        return output.print_json(made)
    return output.say(
        f"{verb} {_subject(made)}. To take that back: sync-hermes correction undo {made.id}"
    )


def _subject(correction: "Correction") -> str:
    return correction.signal or f'"{shorten(correction.quote or "")}"'
