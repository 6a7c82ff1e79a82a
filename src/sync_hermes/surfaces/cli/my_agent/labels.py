"""`label`: review the signal labels that a model proposed for a person's reasons."""

import re
from typing import TYPE_CHECKING, Annotated

import typer

from sync_hermes.core.text import count_of, one_line
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.options import Json, Person

if TYPE_CHECKING:
    from sync_hermes.api.client import Client
    from sync_hermes.api.signal_labels import LabelBatch

group = typer.Typer(name="label")

_NONE_WAIT = "No labels wait. `sync-hermes reflect --signals` has a model read your reasons."
_HOW_TO_REVIEW = (
    "Type y to confirm them all. Or name exceptions, as in `d2 d5`: d drops the model's labels for "
    "that choice, which stays as it counts now, and the rest are confirmed. q changes nothing."
)


@group.command("list")
def list_labels(person: Person = None, as_json: Json = False) -> None:
    """Show how the proposed labels would change your signals."""
    from sync_hermes.api.signal_labels import LIST_LABELS

    with connect() as client:
        batch = client.call(LIST_LABELS, person=person)
    if as_json:
        return output.print_json(batch)
    if batch.confirmed:
        output.say(f"You have confirmed the labels of {count_of(batch.confirmed, 'choice')}.")
    if not (batch.differences or batch.agreeing):
        return output.say(_NONE_WAIT)
    _show(batch)
    return output.say("None of this counts until you confirm it with `sync-hermes label review`.")


@group.command()
def review(
    person: Person = None,
    revision: Annotated[
        str | None, typer.Option(help="Ask nothing, and confirm this batch of `label list --json`.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Confirm all proposed labels, except those that you name."""
    from sync_hermes.api.signal_labels import REVIEW_LABELS

    if as_json and not revision:
        raise typer.BadParameter("--json asks nothing, so it needs --revision.")
    with connect() as client:
        if not revision:
            return None if review_labels(client, person) else output.say(_NONE_WAIT)
        done = client.call(REVIEW_LABELS, person=person, revision=revision)
    if as_json:
        return output.print_json(done)
    return output.say(f"Confirmed the labels of {count_of(done.confirmed, 'choice')}.")


@group.command()
def undo(
    person: Person = None,
    choice: Annotated[int | None, typer.Option(help="Only this id of `choice list`.")] = None,
    as_json: Json = False,
) -> None:
    """Delete the labels, confirmed or waiting. The built-in model's count again."""
    from sync_hermes.api.signal_labels import UNDO_LABELS

    with connect() as client:
        done = client.call(UNDO_LABELS, person=person, choice_id=choice)
    if as_json:
        return output.print_json(done)
    if not done.undone:
        return output.say("No labels were confirmed, so nothing that counts has changed.")
    return output.say(
        f"The built-in model's labels count again for {count_of(done.undone, 'choice')}."
    )


def review_labels(client: "Client", person: str | None) -> bool:
    """Runs the review at the terminal. Returns False if there was nothing to review."""
    from sync_hermes.api.signal_labels import LIST_LABELS, REVIEW_LABELS

    batch = client.call(LIST_LABELS, person=person)
    if not (batch.differences or batch.agreeing):
        return False
    _show(batch)
    output.paragraph(_HOW_TO_REVIEW if batch.differences else "Type y to confirm that, or q.")
    if (numbers := _ask_for_exceptions(len(batch.differences))) is None:
        output.say("Nothing was changed.")
        return True
    reject = [batch.differences[number - 1].choice_id for number in numbers]
    done = client.call(REVIEW_LABELS, person=person, revision=batch.revision, reject=reject)
    dropped = f", and dropped those of {done.rejected}" if done.rejected else ""
    output.say(
        f"Confirmed the labels of {count_of(done.confirmed, 'choice')}{dropped}. "
        "`sync-hermes label undo` goes back to the built-in model's."
    )
    if batch.more:
        output.say("Run `sync-hermes label review` for the next batch.")
    return True


def _ask_for_exceptions(count: int) -> set[int] | None:
    """Returns the list numbers of the choices whose labels to drop, or None to change nothing."""
    while (said := typer.prompt("Your answer", err=True).strip().lower()) not in ("q", "n", "no"):
        if said in ("y", "yes"):
            return set()
        if re.fullmatch(r"(?:d ?\d{1,3}[ ,]*)+", said):
            numbers = set(map(int, re.findall(r"\d+", said)))
            if all(1 <= number <= count for number in numbers):
                return numbers
        output.remark(f"Type y, q, or d with numbers up to {count}." if count else "Type y or q.")
    return None


def _show(batch: "LabelBatch") -> None:
    for number, one in enumerate(batch.differences, 1):
        output.say()
        output.say(one_line(f"{number}. {one.question} → {one.choice}"), "bold")
        output.say(f'    You wrote: "{one_line(one.reason)}"')
        for verb, style, labels in (("Add", "green", one.added), ("Remove", "red", one.removed)):
            for label in labels:
                quote = "" if label.quote == one.reason else f': "{one_line(label.quote)}"'
                output.say(f"    {verb} {label.signal} ({label.weighs}){quote}", style)
    output.say()
    output.say(
        f"The model differs from what counts now on {count_of(len(batch.differences), 'choice')}, "
        f"and agrees on {batch.agreeing}."
    )
    if batch.more:
        output.say(f"The next batch holds {count_of(batch.more, 'more difference')}.")
