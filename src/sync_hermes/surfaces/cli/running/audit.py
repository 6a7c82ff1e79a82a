"""`audit`: list, export and verify the log of every call."""

import sys
from typing import Annotated

import typer

from sync_hermes.core.errors import Conflict, Invalid
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.options import Json, Limit

group = typer.Typer(name="audit")

_Person = Annotated[str | None, typer.Option(help="Only calls by or about them.")]
_Team = Annotated[str | None, typer.Option(help="Only calls about this team.")]
_Operation = Annotated[str | None, typer.Option(help="Such as get_profile.")]
_Outcome = Annotated[str | None, typer.Option(help="Such as ok or forbidden.")]
_Since = Annotated[str | None, typer.Option(help="The first day, in UTC, such as 2025-03-15.")]
_Until = Annotated[str | None, typer.Option(help="The last day.")]
_AboutMe = Annotated[bool, typer.Option("--about-me", help="Only calls about your key's person.")]


@group.command("list")
def list_entries(
    person: _Person = None,
    team: _Team = None,
    operation: _Operation = None,
    outcome: _Outcome = None,
    since: _Since = None,
    until: _Until = None,
    about_me: _AboutMe = False,
    limit: Limit = 200,
    before: Annotated[int | None, typer.Option(help="Where the page before ended.")] = None,
    as_json: Json = False,
) -> None:
    """List calls, newest first."""
    from sync_hermes.api.audit import LIST_AUDIT

    filters = {"person": person, "team": team, "operation": operation, "outcome": outcome}
    days = {"since": since, "until": until}
    with connect() as client:
        found = client.call(
            LIST_AUDIT, **filters, **days, about_me=about_me, limit=limit, before=before
        )
    if as_json:
        return output.print_json(found)
    output.table(
        ("When (UTC)", "Caller", "As", "Over", "Operation", "Target", "Outcome"),
        (
            (e.at, e.caller, e.caller_kind, e.surface, e.operation, e.target, e.outcome)
            for e in found.entries
        ),
        empty="No such calls.",
    )
    return output.say(f"For older calls: --before {found.next}") if found.next else None


@group.command()
def export(
    person: _Person = None,
    team: _Team = None,
    operation: _Operation = None,
    outcome: _Outcome = None,
    since: _Since = None,
    until: _Until = None,
    about_me: _AboutMe = False,
    as_json: Json = False,
) -> None:
    """Print calls as CSV, newest first."""
    from sync_hermes.api.audit import EXPORT_AUDIT

    filters = {"person": person, "team": team, "operation": operation, "outcome": outcome}
    with connect() as client:
        found = client.call(EXPORT_AUDIT, **filters, since=since, until=until, about_me=about_me)
    if as_json:
        return output.print_json(found)
    sys.stdout.buffer.write(found.content.encode("utf-8-sig"))  # Excel needs the byte order mark.
    if found.truncated:
        output.remark(f"These are the newest {found.entries:,}. For older calls, give --until.")
    return None


@group.command()
def head(as_json: Json = False) -> None:
    """Print the log's head. Kept elsewhere, it lets `verify` find a rewritten or cut-off log."""
    from sync_hermes.api.audit import GET_AUDIT_HEAD

    with connect() as client:
        found = client.call(GET_AUDIT_HEAD)
    return output.print_json(found) if as_json else output.say(found.head)


@group.command()
def verify(
    kept: Annotated[str | None, typer.Option("--head", help="One that you kept earlier.")] = None,
    as_json: Json = False,
) -> None:
    """Check that no row was changed, removed or moved. Exits 1 if one was."""
    from sync_hermes.api.audit import VERIFY_AUDIT, AuditCheck

    try:
        kept = AuditCheck(head=kept and kept.strip()).head
    except ValueError:
        raise Invalid(
            "That is no head. Give the whole line that `sync-hermes audit head` printed: a row's "
            "number, a colon and 64 hex digits."
        ) from None
    with output.progress_bar() as progress, connect(progress) as client:
        verdict = client.call(VERIFY_AUDIT, head=kept)
    if as_json:
        output.print_json(verdict)
    elif verdict.ok:
        output.say(f"The log is whole: {verdict.rows:,} rows. Its head is {verdict.head}")
    if verdict.fault:
        raise Conflict(verdict.fault)
