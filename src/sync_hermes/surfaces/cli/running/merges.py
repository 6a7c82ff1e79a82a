"""`person` commands that merge two handles and manage the resulting aliases."""

from typing import TYPE_CHECKING, Annotated

import typer

from sync_hermes.core.text import count_of, shorten
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.options import Json, Limit, Offset

if TYPE_CHECKING:
    from sync_hermes.api.merging import Merged

commands = typer.Typer()

_MOST_LISTED = 20


@commands.command()
def merge(
    old: Annotated[str, typer.Argument(help="The handle that becomes an alias.")],
    into: Annotated[str, typer.Argument(help="The handle that stays.")],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would be dropped, and change nothing.")
    ] = False,
    keep_keys: Annotated[
        bool, typer.Option("--keep-keys", help="Where both have keys, let those of OLD go on.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Make one person of two handles. It cannot be undone, so try --dry-run first."""
    from sync_hermes.api.merging import MERGE_PEOPLE, PREVIEW_MERGE

    operation = PREVIEW_MERGE if dry_run else MERGE_PEOPLE
    with output.progress_bar() as progress, connect(progress) as client:
        merged = client.call(operation, old=old, into=into, keep_keys=keep_keys)
    if as_json:
        return output.print_json(merged)
    output.say(
        f"{'Would merge' if dry_run else 'Merged'} {merged.alias} into {merged.person}: "
        f"{count_of(merged.moved, 'choice')} moved, {merged.dropped:,} dropped, "
        f"{count_of(merged.citations, 'citation')} rewritten."
    )
    if merged.roles:
        output.say(f"Teams: {', '.join(f'{t} ({role})' for t, role in merged.roles.items())}.")
    for note in merged.notes:
        output.say(note)
    if merged.dropped:
        _show_dropped(merged)
    if dry_run:
        return output.say("Nothing was changed.")
    where = ", ".join(merged.alias_teams) if merged.alias_teams else "every team"
    return output.say(f"From now on, {merged.alias} means {merged.person} in {where}.")


@commands.command()
def aliases(
    person: Annotated[
        str | None, typer.Argument(metavar="[PERSON]", help="By default, all whom you speak for.")
    ] = None,
    limit: Limit = 100,
    offset: Offset = 0,
    as_json: Json = False,
) -> None:
    """List the former handles of merged people."""
    from sync_hermes.api.merging import LIST_ALIASES

    with connect() as client:
        found = client.call(LIST_ALIASES, person=person, limit=limit, offset=offset)
    if as_json:
        return output.print_json(found)
    output.table(
        ("Alias", "Person", "Holds in", "Merged (UTC)"),
        (
            (one.alias, one.person, one.team or "every team", one.created_at)
            for one in found.aliases
        ),
        empty="No aliases. `sync-hermes person merge` makes one.",
    )
    return output.more(len(found.aliases), offset, found.total)


@commands.command("drop-alias")
def drop_alias(
    alias: Annotated[str, typer.Argument(help="The former handle.")],
    team: Annotated[str | None, typer.Option(help="Default: wherever it holds.")] = None,
    as_json: Json = False,
) -> None:
    """Free a former handle for someone else. What was merged stays merged."""
    from sync_hermes.api.merging import DROP_ALIAS

    with connect() as client:
        dropped = client.call(DROP_ALIAS, alias=alias, team=team)
    if as_json:
        return output.print_json(dropped)
    return output.say(
        f"{dropped.alias} no longer means {dropped.person}. An import that names it now creates "
        "another person."
    )


def _show_dropped(merged: "Merged") -> None:
    listed = merged.dropped_choices[:_MOST_LISTED]
    output.say("\nWhere both answered, the later choice stands, and these are dropped:")
    output.table(
        ("Team", "Scenario", "Under", "Decided (UTC)", "Choice"),
        (
            (
                c.team,
                shorten(c.scenario),
                c.person,
                c.decided_at,
                shorten(c.choice or "(not shown)"),
            )
            for c in listed
        ),
    )
    if more := merged.dropped - len(listed):
        output.say(f"And {more:,} more. --json lists up to 1,000.")
    output.say()
