"""`preference`: say to whom a person would delegate a kind of decision."""

from pathlib import Path
from typing import Annotated

import typer

from sync_hermes.core.text import count_of
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.options import Encoding, Json, Limit, Offset, Person, Team

group = typer.Typer(name="preference")

Category = Annotated[str | None, typer.Option(help="Omit it for every other category.")]


@group.command("set")
def set_preference(
    team: Team,
    to: Annotated[list[str], typer.Option(help="A member, or yourself to keep it. Best first.")],
    person: Person = None,
    category: Category = None,
    as_json: Json = False,
) -> None:
    """Set your delegates for a category, in place of any before. `team trust` draws on them."""
    _set(team, person, category, to, as_json)


@group.command()
def clear(
    team: Team, person: Person = None, category: Category = None, as_json: Json = False
) -> None:
    """Take back your preference for a category."""
    _set(team, person, category, [], as_json)


def _set(team: str, person: str | None, category: str | None, to: list[str], as_json: bool) -> None:
    from sync_hermes.api.trust import SET_PREFERENCE

    with connect() as client:
        stated = client.call(
            SET_PREFERENCE, team=team, person=person, category=category, delegates=to
        )
    if as_json:
        return output.print_json(stated)
    delegates = ", then ".join(stated.delegates) or "no preference"
    return output.say(f"For {stated.category or 'any category'}: {delegates}.")


@group.command("list")
def list_preferences(
    team: Team, person: Person = None, limit: Limit = 100, offset: Offset = 0, as_json: Json = False
) -> None:
    """List your preferences in a team."""
    from sync_hermes.api.trust import LIST_PREFERENCES

    with connect() as client:
        found = client.call(LIST_PREFERENCES, team=team, person=person, limit=limit, offset=offset)
    if as_json:
        return output.print_json(found)
    output.table(
        ("Category", "Delegates"),
        ((one.category or "(any)", ", ".join(one.delegates)) for one in found.preferences),
        empty="No preferences. `sync-hermes preference set` states one.",
    )
    return output.more(len(found.preferences), offset, found.total)


@group.command("import")
def import_preferences(
    file: Annotated[Path, typer.Argument(help="CSV, TSV, JSON or JSON Lines.")],
    team: Team,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Import preferences, all or none.

    The columns are person, delegate and, if wanted, category. For several delegates, give several
    rows or split them by |, best first.
    """
    from sync_hermes.api.trust import IMPORT_PREFERENCES
    from sync_hermes.teams.views.preference_file import read_preferences

    notes: list[str] = []
    rows = read_preferences(file, encoding, notes)
    with connect() as client:
        done = client.call(IMPORT_PREFERENCES, team=team, rows=rows)
    for note in notes:
        output.remark(note)
    if as_json:
        return output.print_json(done)
    people = count_of(done.people, "person", "people")
    return output.say(f"Set {count_of(done.preferences, 'preference')} of {people}.")
