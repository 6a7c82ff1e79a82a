"""`snapshot`: import a DAO's votes from Snapshot."""

from typing import TYPE_CHECKING, Annotated

import typer

from sync_hermes.core.text import count_of
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.options import Json, Team

if TYPE_CHECKING:
    from sync_hermes.api.snapshot import Imported

group = typer.Typer(name="snapshot")

_CAUSES = {
    "split": "for several options at once",
    "blank": "for no option",
    "shielded": "still shielded, and taken by an import after the proposal closes",
    "unrevealed": "still shielded a month after the proposal closed",
    "invalid": "not valid for the proposal",
    "unknown_type": "of an unknown voting type",
    "flagged": "on a proposal that Snapshot has flagged",
    "deleted": "on a deleted proposal",
    "earlier": "on a proposal that opened before --since",
}


@group.command("import")
def import_space(
    space: Annotated[str, typer.Argument(help="Its id, such as ens.eth, or its link.")],
    team: Team,
    since: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="Now and later, leave out earlier proposals."),
    ] = None,
    restart: Annotated[
        bool, typer.Option("--all", help="Read it all again, and not only what is new.")
    ] = False,
    every: Annotated[
        int | None,
        typer.Option(metavar="MINUTES", help="Have the service repeat this; 0 stops that."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Record a space's votes and reasons. A later run takes only what is new.

    Each voter counts once, whatever their voting power. An import that is interrupted carries on
    when it is run again. A Snapshot API key, if you have one, goes in SYNC_SNAPSHOT_KEY.
    """
    from sync_hermes.api.snapshot import import_in_steps

    asked = {"space": space, "team": team, "since": since, "every_minutes": every}
    with output.progress_bar() as progress, connect(progress) as client:
        for total in import_in_steps(client, restart, **asked):
            if total.continues_at:
                output.remark(f"Kept all up to {total.continues_at:%Y-%m-%d}: {_counts(total)}")
    for note in total.notes:
        output.remark(note)
    return output.print_json(total) if as_json else _show(total)


@group.command("list")
def list_spaces(as_json: Json = False) -> None:
    """List the spaces that have been imported."""
    from sync_hermes.api.snapshot import LIST_SPACES

    with connect() as client:
        found = client.call(LIST_SPACES)
    if as_json:
        return output.print_json(found)
    return output.table(
        ("Space", "Team", "Since", "Last import (UTC)", "Finished", "Every (min)", "Last job"),
        (
            (
                *(s.space, s.team, s.since, s.imported_at),
                *("yes" if s.finished else "no", s.every_minutes or None, s.last_job),
            )
            for s in found.spaces
        ),
        empty="No spaces. Take one with `sync-hermes snapshot import SPACE --team TEAM`.",
    )


def _counts(total: "Imported") -> str:
    return (
        f"{total.added:,} new, {total.updated:,} updated, {total.unchanged:,} unchanged, "
        f"{sum(total.skipped.values()):,} skipped."
    )


def _show(total: "Imported") -> None:
    if total.votes:
        output.say(f"{count_of(total.votes, 'vote')} in {total.space}: {_counts(total)}")
    else:
        output.say(f"Nothing new in {total.space}.")
    for cause, count in total.skipped.items():
        output.say(f"  Skipped {count:,} {_CAUSES[cause]}.")
    if total.first_preferences:
        output.say(
            f"  Took the first preference of {count_of(total.first_preferences, 'ranking')}."
        )
    if total.withdrawn:
        removed = count_of(total.withdrawn, "choice")
        output.say(f"  Removed {removed} whose vote is no longer for one option.")
    held = total.team_holds
    output.say(
        f"{total.team} holds {count_of(held.choices, 'choice')} by "
        f"{count_of(held.people, 'person', 'people')} in {count_of(held.scenarios, 'scenario')}. "
        "Voting power is not used."
    )
