"""`capture` and `meeting`: log a meeting's decisions, and manage transcripts and speakers."""

import base64
import re
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sync_hermes.core.errors import Unavailable
from sync_hermes.core.progress import Progress
from sync_hermes.core.settings import Settings
from sync_hermes.core.text import count_of, shorten
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.my_team.transcripts import Route, content_of
from sync_hermes.surfaces.cli.options import Encoding, Json, Limit, Offset, Team

if TYPE_CHECKING:
    from sync_hermes.api.captures import Capture
    from sync_hermes.api.client import Client

commands = typer.Typer()
group = typer.Typer(name="meeting")

NoWait = Annotated[bool, typer.Option("--no-wait", help="Leave the work to the running service.")]

_LINK = re.compile(r"\w+://|(www\.)?fathom\.video/", re.IGNORECASE)
_POLL_SECONDS = 1


@commands.command()
def capture(
    source: Annotated[
        str, typer.Argument(metavar="FILE|URL", help="A transcript, -, or a Fathom link.")
    ],
    team: Team,
    title: Annotated[str | None, typer.Option(help="Default: from the file.")] = None,
    date: Annotated[str | None, typer.Option(help="When it was held, such as 2026-03-02.")] = None,
    route: Route = None,
    again: Annotated[
        bool, typer.Option("--again", help="Look for more in a captured meeting.")
    ] = False,
    encoding: Encoding = None,
    no_wait: NoWait = False,
    as_json: Json = False,
) -> None:
    """Log the decisions of a meeting. The same meeting twice adds nothing."""
    from sync_hermes.api.captures import CAPTURE_DECISION

    given: dict[str, object] = {"url": source}
    if not _LINK.match(source):
        name = "transcript" if source == "-" else shorten(Path(source).name, 200)
        given = {"file": base64.b64encode(content_of(Path(source))).decode(), "name": name}
    given |= {"title": title, "held_on": date, "route": route, "again": again, "encoding": encoding}
    with output.progress_bar() as progress, connect(progress) as client:
        made = client.call(CAPTURE_DECISION, team=team, **given)
        made = made if no_wait else wait_for_capture(client, team, made, progress)
    show_capture(made, team, as_json)


def wait_for_capture(client: "Client", team: str, made: "Capture", progress: Progress) -> "Capture":
    """Waits for a capture to end. On the local store it runs the steps, as no service may be up."""
    from sync_hermes.api.captures import ADVANCE_CAPTURE, GET_CAPTURE

    is_local = Settings.from_environment().url is None
    while not made.has_ended:
        progress("Capturing", made.done, made.total)
        before = made.done
        if is_local:
            if (made := client.call(ADVANCE_CAPTURE, id=made.id)).error:
                break
        else:
            made = client.call(GET_CAPTURE, team=team, id=made.id)
        if made.done == before and not made.has_ended:
            time.sleep(_POLL_SECONDS)
    return made


def show_capture(made: "Capture", team: str, as_json: bool) -> None:
    if made.error:
        raise Unavailable(made.error)
    for note in made.notes:
        output.remark(note)
    if as_json:
        return output.print_json(made)
    output.say(made.summary)
    if made.confirmed or made.candidates:
        which = f"--team {team} --meeting {made.meeting} --standing all"
        output.say(f"See them: sync-hermes decision list {which}")
    if made.unmatched_speakers:
        unmatched = shorten(", ".join(made.unmatched_speakers), 200)
        output.say(f"Not matched to a member: {unmatched}. See `sync-hermes meeting speakers`.")
    return None


@group.command("list")
def list_captures(team: Team, limit: Limit = 50, offset: Offset = 0, as_json: Json = False) -> None:
    """List a team's captures, newest first."""
    from sync_hermes.api.captures import LIST_CAPTURES

    with connect() as client:
        found = client.call(LIST_CAPTURES, team=team, limit=limit, offset=offset)
    if as_json:
        return output.print_json(found)
    output.table(
        ("Capture", "Meeting", "Title", "Route", "Parts", "Result"),
        (
            (c.id, c.meeting, c.title, c.route, f"{c.done} of {c.total}", c.summary)
            for c in found.captures
        ),
        empty="No captures. Start with `sync-hermes capture FILE`.",
    )
    return output.more(len(found.captures), offset, found.total)


@group.command("transcript")
def show_transcript(
    meeting: Annotated[int, typer.Argument(help="From `meeting list`.")],
    team: Team,
    as_json: Json = False,
) -> None:
    """Show a meeting's transcript, as long as it is kept."""
    from sync_hermes.api.captures import GET_TRANSCRIPT

    with connect() as client:
        kept = client.call(GET_TRANSCRIPT, team=team, id=meeting)
    if as_json:
        return output.print_json(kept)
    return output.say("\n".join(f"{t.line:>5}  {t.speaker or '?'}: {t.text}" for t in kept.turns))


@group.command()
def retention(
    team: Team,
    days: Annotated[
        int | None, typer.Option(help="0 keeps none past its capture. Without it, only shows.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Say how long transcripts are kept. Decisions and their quotes stay."""
    from sync_hermes.api.captures import SET_RETENTION

    with connect() as client:
        kept = client.call(SET_RETENTION, team=team, days=days)
    if as_json:
        return output.print_json(kept)
    return output.say(
        f"Transcripts are kept for {count_of(kept.days, 'day')}. Deleted {kept.deleted} now."
    )


@group.command()
def speakers(team: Team, limit: Limit = 100, offset: Offset = 0, as_json: Json = False) -> None:
    """List the speakers of a team's meetings, the unmatched first."""
    from sync_hermes.api.captures import LIST_SPEAKERS

    with connect() as client:
        found = client.call(LIST_SPEAKERS, team=team, limit=limit, offset=offset)
    if as_json:
        return output.print_json(found)
    output.table(
        ("Speaker", "Member", "Might be"),
        ((one.name, one.person, ", ".join(one.suggestions)) for one in found.speakers),
        empty="No speakers yet.",
    )
    if any(one.person is None for one in found.speakers):
        output.say(f"To match one: sync-hermes meeting match 'SPEAKER' PERSON --team {team}")
    return output.more(len(found.speakers), offset, found.total)


@group.command()
def match(
    speaker: Annotated[str, typer.Argument(help="A speaker's name, or an email address.")],
    team: Team,
    person: Annotated[
        str | None, typer.Argument(help="The member. Omit it for a non-member.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Say which member a speaker is, for past and future meetings."""
    from sync_hermes.api.captures import MATCH_SPEAKER

    with connect() as client:
        matched = client.call(MATCH_SPEAKER, team=team, name=speaker, person=person)
    if as_json:
        return output.print_json(matched)
    return output.say(f"{matched.name} is {matched.person or 'no member'}.")
