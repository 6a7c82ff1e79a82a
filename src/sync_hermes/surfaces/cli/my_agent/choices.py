"""`choice`: add, list and delete choices, and accept or decline those that others recorded."""

from typing import TYPE_CHECKING, Annotated

import typer

from sync_hermes.core.errors import Invalid
from sync_hermes.core.settings import Settings
from sync_hermes.core.text import count_of, shorten
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.options import Json, Limit, Offset, Person, Team
from sync_hermes.surfaces.cli.start.import_report import show_recorded

if TYPE_CHECKING:
    from sync_hermes.api.pending_choices import PendingChoices

group = typer.Typer(name="choice")

OneTeam = Annotated[str | None, typer.Option(help="Only this team's.")]
Ids = Annotated[
    list[str] | None,
    typer.Option("--id", help="From `choice pending`, once for each. Without it, you are asked."),
]


@group.command()
def add(
    team: Team,
    choice: Annotated[str, typer.Option(help="What was chosen.")],
    person: Person = None,
    question: Annotated[str | None, typer.Option(help="What was to be decided.")] = None,
    rationale: Annotated[str | None, typer.Option(help="Why, in the person's words.")] = None,
    options: Annotated[str | None, typer.Option(help="All the options, split by |.")] = None,
    scenario: Annotated[
        str | None, typer.Option(help="The scenario's id. Default: the question.")
    ] = None,
    context: Annotated[str | None, typer.Option(help="More about the question.")] = None,
    category: Annotated[str | None, typer.Option(help="Default: inferred.")] = None,
    first_choice: Annotated[str | None, typer.Option(help="The choice before discussion.")] = None,
    moved_by: Annotated[
        str | None, typer.Option(help="Who changed their mind, split by |.")
    ] = None,
    decided_at: Annotated[str | None, typer.Option(help="ISO 8601. Default: now.")] = None,
    as_json: Json = False,
) -> None:
    """Record one choice. It replaces the person's earlier one in that scenario."""
    from sync_hermes.api.access import GET_IDENTITY
    from sync_hermes.api.choice_table import ChoiceRow
    from sync_hermes.api.choices import RECORD_CHOICES
    from sync_hermes.api.fields import parse

    if not (person or Settings.from_environment().url):
        raise Invalid("Name the person who chose: `sync-hermes choice add PERSON ...`.")
    with connect() as client:
        cells = {
            "person": person or client.call(GET_IDENTITY).person,
            "choice": choice,
            "question": question,
            "rationale": rationale,
            "options": options,
            "scenario": scenario,
            "context": context,
            "category": category,
            "first_choice": first_choice,
            "moved_by": moved_by,
            "decided_at": decided_at,
        }
        rows = [parse(ChoiceRow, cells)]
        recorded = client.call(RECORD_CHOICES, team=team, choices=rows, even_if_deleted=True)
    show_recorded(recorded, as_json)


@group.command("list")
def list_choices(
    person: Person = None,
    team: OneTeam = None,
    limit: Limit = 50,
    offset: Offset = 0,
    as_json: Json = False,
) -> None:
    """List a person's choices, newest first."""
    from sync_hermes.api.choices import LIST_CHOICES

    with connect() as client:
        found = client.call(LIST_CHOICES, person=person, team=team, limit=limit, offset=offset)
    if as_json:
        return output.print_json(found)
    output.table(
        ("Id", "When (UTC)", "Team", "Question", "Choice", "Rationale", "Recorded by"),
        (
            (
                c.id,
                c.decided_at,
                c.team,
                *map(shorten, (c.question, c.choice, c.rationale)),
                c.recorded_by or "operator",
            )
            for c in found.choices
        ),
        empty="No choices. Record some with `sync-hermes import` or `sync-hermes choice add`.",
    )
    return output.more(len(found.choices), offset, found.total)


@group.command()
def delete(
    choice_id: Annotated[int, typer.Argument(metavar="ID", help="From `choice list`.")],
    as_json: Json = False,
) -> None:
    """Delete a choice, and all that was derived from it."""
    from sync_hermes.api.choices import DELETE_CHOICE

    with connect() as client:
        gone = client.call(DELETE_CHOICE, id=choice_id)
    if as_json:
        return output.print_json(gone)
    return output.say(f"Deleted '{shorten(gone.choice)}' in '{shorten(gone.question)}'.")


@group.command()
def pending(
    person: Person = None,
    team: OneTeam = None,
    limit: Limit = 50,
    offset: Offset = 0,
    as_json: Json = False,
) -> None:
    """Show choices that others recorded for you, to accept or decline."""
    from sync_hermes.api.pending_choices import LIST_PENDING_CHOICES

    with connect() as client:
        found = client.call(
            LIST_PENDING_CHOICES, person=person, team=team, limit=limit, offset=offset
        )
    if as_json:
        return output.print_json(found)
    _show_pending(found, offset)
    for one in found.counting:
        output.say(
            f"Counting as yours: {count_of(one.choices, 'choice')} that {one.recorded_by} recorded "
            f"in {one.team}. See `sync-hermes choice list`."
        )
    return None


@group.command()
def accept(
    person: Person = None, team: OneTeam = None, ids: Ids = None, as_json: Json = False
) -> None:
    """Make what others recorded under your name count as yours."""
    _accept_or_decline(person, team, ids, as_json, accepts=True)


@group.command()
def decline(
    person: Person = None, team: OneTeam = None, ids: Ids = None, as_json: Json = False
) -> None:
    """Delete pending choices that others recorded under your name."""
    _accept_or_decline(person, team, ids, as_json, accepts=False)


def _accept_or_decline(
    person: str | None, team: str | None, ids: list[str] | None, as_json: bool, *, accepts: bool
) -> None:
    from sync_hermes.api import pending_choices as api

    if as_json and not ids:
        raise Invalid("With --json, name each choice with --id. `choice pending --json` has them.")
    with connect() as client:
        if not ids:
            found = client.call(
                api.LIST_PENDING_CHOICES, person=person, team=team, limit=api.MOST_AT_ONCE
            )
            _show_pending(found, 0)
            if not (ids := [one.id for one in found.choices]):
                return None
            verb = "Accept as yours" if accepts else "Decline"
            typer.confirm(f"{verb} the {count_of(len(ids), 'choice')} above?", abort=True)
        operation = api.ACCEPT_CHOICES if accepts else api.DECLINE_CHOICES
        settled = client.call(operation, person=person, ids=ids)
    if as_json:
        return output.print_json(settled)
    done = f"{'Accepted' if accepts else 'Declined'} {count_of(settled.choices, 'choice')}."
    return output.say(f"{done} Still pending: {settled.still_pending:,}.")


def _show_pending(found: "PendingChoices", offset: int) -> None:
    for one in found.choices:
        output.say(one.question, "bold")
        unsaid = {"question", "dated", *["decided_at"] * (not one.dated)}
        output.facts({name: it for name, it in one if it and name not in unsaid}, "  ")
        output.say()
    if not found.total:
        output.say("No choices are pending.")
    output.more(len(found.choices), offset, found.total)
