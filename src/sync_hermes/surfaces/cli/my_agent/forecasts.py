"""`forecast` and `predict`: which option a person would pick, for one question or a table."""

from pathlib import Path
from typing import Annotated

import typer

from sync_hermes.core.text import shorten
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.options import DateOrder, Encoding, Json, Person, Sheet, Team
from sync_hermes.surfaces.cli.start.import_choices import read_table
from sync_hermes.surfaces.cli.start.profile import show_precedents

commands = typer.Typer()

_MOST_SHOWN = 200


@commands.command()
def forecast(
    person: Person = None,
    question: Annotated[str | None, typer.Option(help="The decision, in a sentence.")] = None,
    option: Annotated[list[str] | None, typer.Option(help="One option. Repeat it.")] = None,
    context: Annotated[str, typer.Option(help="The question's background.")] = "",
    scenario: Annotated[str | None, typer.Option(help="Or a recorded scenario's id.")] = None,
    team: Annotated[str | None, typer.Option(help="Default: where they chose most often.")] = None,
    as_json: Json = False,
) -> None:
    """Say which option a person would likely pick, with their precedents. Nothing is recorded."""
    from sync_hermes.api.forecasts import GET_FORECAST

    asked = {"question": question, "options": option or (), "context": context}
    with connect() as client:
        found = client.call(GET_FORECAST, person=person, scenario=scenario, team=team, **asked)
    if as_json:
        return output.print_json(found)
    ranked = sorted(found.probabilities.items(), key=lambda entry: -entry[1])
    output.table(
        ("Option", found.person, "Base rate"),
        ((text, f"{chance:.0%}", f"{found.base_rates[text]:.0%}") for text, chance in ranked),
    )
    output.say()
    output.paragraph(found.summary)
    return show_precedents(found.precedents)


@commands.command()
def predict(
    file: Annotated[Path, typer.Argument(help="A choice table, or - for standard input.")],
    team: Team,
    date_order: DateOrder = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    as_json: Json = False,
) -> None:
    """Forecast each row of a choice table whose choices are empty. Nothing is recorded.

    A recorded scenario needs only its id. A new one needs its question and options, on one of its
    rows. With a key, all rows must be about its own person.
    """
    from sync_hermes.api.choice_table import listing
    from sync_hermes.api.forecasts import PREDICT_CHOICES
    from sync_hermes.core.errors import Invalid
    from sync_hermes.people.choices.readers import ReadOptions

    options = ReadOptions(date_order, encoding, sheet, layout="table", answered=False)
    with output.progress_bar() as progress:
        reading = read_table(file, options, progress)
        if reading.bad_rows:
            raise Invalid(f"Nothing was forecast, because of {listing(reading.bad_rows)}")
        with connect(progress) as client:
            found = client.call(PREDICT_CHOICES, team=team, rows=reading.rows)
    found.notes[:0] = reading.notes
    for note in found.notes:
        output.remark(note)
    if as_json:
        return output.print_json(found)
    output.table(
        ("Person", "Scenario", "Forecast"),
        (
            (one.person, shorten(one.scenario), _likeliest(one.probabilities))
            for one in found.predictions[:_MOST_SHOWN]
        ),
    )
    if more := found.predictions[_MOST_SHOWN:]:
        output.say(f"And {len(more):,} more; --json lists them all.")
    output.say()
    for is_open, check in enumerate((found.new_scenarios, found.open_scenarios)):
        if any(bool(one.other_votes) == is_open for one in found.predictions):
            output.paragraph(check.summary)
    return None


def _likeliest(probabilities: dict[str, float]) -> str:
    ranked = sorted(probabilities.items(), key=lambda entry: -entry[1])
    return ", ".join(f"{shorten(text, 30)} {chance:.0%}" for text, chance in ranked[:3])
