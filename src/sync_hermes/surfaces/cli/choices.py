from typing import Annotated

import typer

from sync_hermes.core.errors import Invalid
from sync_hermes.core.settings import Settings
from sync_hermes.core.text import shorten
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.importing import show_recorded
from sync_hermes.surfaces.cli.options import Json, Limit, Offset, Person, Team
from sync_hermes.surfaces.cli.session import connect

group = typer.Typer(name="choice", help="Add, list and delete single choices.")


@group.command()
def add(
    team: Team,
    choice: Annotated[str, typer.Option(help="What was chosen.")],
    person: Person = None,
    question: Annotated[str | None, typer.Option(help="What was to be decided.")] = None,
    rationale: Annotated[str | None, typer.Option(help="Why, in the person's words.")] = None,
    options: Annotated[str | None, typer.Option(help="All the options, split by |.")] = None,
    scenario: Annotated[str | None, typer.Option(help="Its id. Else the question.")] = None,
    context: Annotated[str | None, typer.Option(help="More about the question.")] = None,
    category: Annotated[str | None, typer.Option(help="Else inferred.")] = None,
    first_choice: Annotated[str | None, typer.Option(help="The choice before discussion.")] = None,
    moved_by: Annotated[str | None, typer.Option(help="Who changed it, split by |.")] = None,
    decided_at: Annotated[str | None, typer.Option(help="ISO 8601. Else now.")] = None,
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
        recorded = client.call(RECORD_CHOICES, team=team, choices=[parse(ChoiceRow, cells)])
    show_recorded(recorded, as_json)


@group.command("list")
def list_choices(
    person: Person = None,
    team: Annotated[str | None, typer.Option(help="Only this team's.")] = None,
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
