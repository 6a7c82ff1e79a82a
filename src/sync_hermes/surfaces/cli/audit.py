from typing import Annotated

import typer

from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.options import Json, Limit
from sync_hermes.surfaces.cli.session import connect

group = typer.Typer(name="audit", help="Read the log of every call.")


@group.command("list")
def list_entries(
    person: Annotated[str | None, typer.Option(help="Only calls by or about them.")] = None,
    team: Annotated[str | None, typer.Option(help="Only calls about this team.")] = None,
    operation: Annotated[str | None, typer.Option(help="Such as get_profile.")] = None,
    outcome: Annotated[str | None, typer.Option(help="Such as ok or forbidden.")] = None,
    limit: Limit = 200,
    before: Annotated[int | None, typer.Option(help="Where the page before ended.")] = None,
    as_json: Json = False,
) -> None:
    """List calls, newest first."""
    from sync_hermes.api.audit import LIST_AUDIT

    filters = {"person": person, "team": team, "operation": operation, "outcome": outcome}
    with connect() as client:
        found = client.call(LIST_AUDIT, **filters, limit=limit, before=before)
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
