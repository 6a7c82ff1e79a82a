"""`source`: import choices from the operator's own PostgreSQL database."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from sync_hermes.core.files import read_text
from sync_hermes.core.text import shorten
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.options import DateOrder, Json, SkipBad, Team
from sync_hermes.surfaces.cli.start.import_report import show_recorded

group = typer.Typer(name="source")

Name = Annotated[str, typer.Argument(help="What you call this source.")]


@group.command()
def add(
    name: Name,
    team: Team,
    query: Annotated[str | None, typer.Option(help="A SELECT that gives a choice table.")] = None,
    query_file: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="A file that holds that query.")
    ] = None,
    url: Annotated[
        str | None,
        typer.Option(envvar="SYNC_SOURCE_URL", help="postgresql://... Prompts if omitted."),
    ] = None,
    date_order: DateOrder = None,
    every: Annotated[int, typer.Option(help="Minutes between pulls; 0 is only when asked.")] = 15,
    as_json: Json = False,
) -> None:
    """Save a read-only query, after trying it. The URL is stored encrypted."""
    from sync_hermes.api.sources import ADD_SOURCE

    if (query is None) == (query_file is None):
        raise typer.BadParameter("Give one of --query and --query-file.")
    if query_file:
        query = read_text(query_file)
    if url is None and not sys.stdin.isatty():
        raise typer.BadParameter("Give the database's URL, in --url or SYNC_SOURCE_URL.")
    url = url or typer.prompt("PostgreSQL URL", hide_input=True, err=True)
    with connect() as client:
        source = client.call(
            ADD_SOURCE,
            name=name,
            team=team,
            url=url,
            query=query,
            date_order=date_order,
            every_minutes=every,
        )
    if as_json:
        return output.print_json(source)
    return output.say(f"Saved. Take its choices with `sync-hermes source pull {source.name}`.")


@group.command()
def pull(name: Name, skip_bad: SkipBad = False, as_json: Json = False) -> None:
    """Record the rows that are new or changed since the last pull."""
    from sync_hermes.api.sources import PULL_SOURCE

    with output.progress_bar() as progress, connect(progress) as client:
        recorded = client.call(PULL_SOURCE, name=name, skip_bad=skip_bad)
    show_recorded(recorded, as_json)


@group.command("list")
def list_sources(as_json: Json = False) -> None:
    """List the saved sources."""
    from sync_hermes.api.sources import LIST_SOURCES

    with connect() as client:
        found = client.call(LIST_SOURCES)
    if as_json:
        return output.print_json(found)
    return output.table(
        ("Name", "Team", "Every (min)", "Last pull (UTC)", "Last job", "Query"),
        (
            (s.name, s.team, s.every_minutes, s.pulled_at or "never", s.last_job, shorten(s.query))
            for s in found.sources
        ),
        empty="No sources. Save one with `sync-hermes source add`.",
    )


@group.command()
def remove(name: Name, as_json: Json = False) -> None:
    """Forget a source. The choices that came from it stay."""
    from sync_hermes.api.sources import REMOVE_SOURCE

    with connect() as client:
        source = client.call(REMOVE_SOURCE, name=name)
    if as_json:
        return output.print_json(source)
    return output.say(f"Removed {source.name}. Its choices stay in {source.team}.")
