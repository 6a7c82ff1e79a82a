"""`decision`: read, add to and amend a team's decision log."""

import sys
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from sync_hermes.core.text import shorten
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.options import Json, Limit, Offset, Team

if TYPE_CHECKING:
    from sync_hermes.api.decisions import DecisionInFull

group = typer.Typer(name="decision")

Id = Annotated[int, typer.Argument(metavar="ID", help="From `decision list`.")]
Rationale = Annotated[str | None, typer.Option(help="Why.")]
Alternatives = Annotated[list[str] | None, typer.Option("--alternative", help="Repeat it.")]
Owner = Annotated[str | None, typer.Option(help="Who is to carry it out.")]
Day = Annotated[str | None, typer.Option(help="A date, such as 2026-03-02.")]
Category = Annotated[str | None, typer.Option(help="Any name.")]
People = Annotated[list[str] | None, typer.Option(help="A member or a name. Repeat it.")]


@group.command("list")
def list_decisions(
    team: Team,
    search: Annotated[str, typer.Option(help="By meaning and by words.")] = "",
    since: Day = None,
    until: Day = None,
    category: Category = None,
    person: Annotated[str | None, typer.Option(help="Only those in which they had a part.")] = None,
    outcome: Annotated[
        str | None, typer.Option(help="good, mixed, bad, too_early or none.")
    ] = None,
    standing: Annotated[
        Literal["candidate", "confirmed", "rejected", "superseded", "all"] | None,
        typer.Option(help="Default: the confirmed and the superseded."),
    ] = None,
    meeting: Annotated[int | None, typer.Option(help="From `meeting list`.")] = None,
    due: Annotated[bool, typer.Option("--due", help="Only those due for an outcome.")] = False,
    export: Annotated[
        Literal["markdown", "csv"] | None, typer.Option(help="Print all of them in this format.")
    ] = None,
    limit: Limit = 20,
    offset: Offset = 0,
    as_json: Json = False,
) -> None:
    """List, search or export a team's decisions, newest first."""
    from sync_hermes.api.decisions import EXPORT_DECISIONS, QUERY_HISTORY

    filters: dict[str, Any] = {"team": team, "search": search, "since": since, "until": until}
    filters |= {"category": category, "participant": person, "outcome": outcome}
    filters |= {"standing": standing, "meeting": meeting, "due": due}
    with connect() as client:
        if export:
            file = client.call(EXPORT_DECISIONS, format=export, **filters)
            return output.print_json(file) if as_json else _write(file.content, export)
        found = client.call(QUERY_HISTORY, limit=limit, offset=offset, **filters)
    if as_json:
        return output.print_json(found)
    output.table(
        ("Id", "Date", "Decision", "Standing", "Owner", "Outcome"),
        (
            (
                d.id,
                d.decided_on,
                shorten(d.text, 120),
                d.standing,
                d.owner,
                d.outcome and d.outcome.outcome,
            )
            for d in found.decisions
        ),
        empty="No such decisions. `sync-hermes capture` and `decision add` log them.",
    )
    if found.candidates and not standing:
        output.say(f"Candidates left out: {found.candidates}. See them with --standing candidate.")
    return output.more(len(found.decisions), offset, found.total)


def _write(content: str, format_: str) -> None:
    """Writes to standard output. CSV gets a byte order mark, which Excel needs to read UTF-8."""
    sys.stdout.buffer.write(content.encode("utf-8-sig" if format_ == "csv" else "utf-8"))


@group.command()
def show(decision: Id, team: Team, as_json: Json = False) -> None:
    """Show a decision with its quote, its outcomes and its revisions."""
    from sync_hermes.api.decisions import GET_DECISION

    with connect() as client:
        _show(client.call(GET_DECISION, team=team, id=decision), as_json)


@group.command()
def add(
    text: Annotated[str, typer.Argument(help="What was decided.")],
    team: Team,
    rationale: Rationale = None,
    alternatives: Alternatives = None,
    owner: Owner = None,
    due: Day = None,
    category: Category = None,
    date: Day = None,
    proposed_by: People = None,
    supported_by: People = None,
    objected_by: People = None,
    supersedes: Annotated[int | None, typer.Option(help="The decision that it replaces.")] = None,
    as_json: Json = False,
) -> None:
    """Log a decision directly."""
    from sync_hermes.api.decisions import ENTER_DECISION

    details = _details(text, rationale, alternatives, owner, due, category, date)
    details |= {
        "proposed_by": proposed_by,
        "supported_by": supported_by,
        "objected_by": objected_by,
    }
    with connect() as client:
        _show(client.call(ENTER_DECISION, team=team, supersedes=supersedes, **details), as_json)


@group.command()
def amend(
    decision: Id,
    team: Team,
    text: Annotated[str | None, typer.Option(help="What was decided.")] = None,
    rationale: Rationale = None,
    alternatives: Alternatives = None,
    owner: Owner = None,
    due: Day = None,
    category: Category = None,
    date: Day = None,
    proposed_by: People = None,
    supported_by: People = None,
    objected_by: People = None,
    clear: Annotated[list[str] | None, typer.Option(help="owner, due_on or category.")] = None,
    superseded_by: Annotated[
        int | None, typer.Option(help="The decision that replaces it.")
    ] = None,
    confirm: Annotated[bool, typer.Option("--confirm", help="Confirm a candidate too.")] = False,
    as_json: Json = False,
) -> None:
    """Change a decision. What it said before is kept."""
    from sync_hermes.api.decisions import AMEND_DECISION

    details = _details(text, rationale, alternatives, owner, due, category, date)
    details |= {
        "proposed_by": proposed_by,
        "supported_by": supported_by,
        "objected_by": objected_by,
    }
    details |= {"clear": clear or (), "superseded_by": superseded_by}
    standing = "confirmed" if confirm else None
    with connect() as client:
        _show(
            client.call(AMEND_DECISION, team=team, id=decision, standing=standing, **details),
            as_json,
        )


@group.command()
def confirm(decision: Id, team: Team, as_json: Json = False) -> None:
    """Confirm a candidate, so that it joins the decision log."""
    _set_standing(decision, team, "confirmed", as_json)


@group.command()
def reject(decision: Id, team: Team, as_json: Json = False) -> None:
    """Reject a candidate as not a decision. A later capture does not bring it back."""
    _set_standing(decision, team, "rejected", as_json)


@group.command()
def outcome(
    decision: Id,
    outcome: Annotated[Literal["good", "mixed", "bad", "too_early"], typer.Argument()],
    team: Team,
    note: Annotated[str, typer.Option(help="What happened.")] = "",
    as_json: Json = False,
) -> None:
    """Record how a decision turned out."""
    from sync_hermes.api.decisions import TAG_OUTCOME

    with connect() as client:
        _show(client.call(TAG_OUTCOME, team=team, id=decision, outcome=outcome, note=note), as_json)


def _details(*values: object) -> dict[str, Any]:
    names = ("text", "rationale", "alternatives", "owner", "due_on", "category", "decided_on")
    return dict(zip(names, values, strict=True))


def _set_standing(decision: int, team: str, standing: str, as_json: bool) -> None:
    from sync_hermes.api.decisions import AMEND_DECISION

    with connect() as client:
        _show(client.call(AMEND_DECISION, team=team, id=decision, standing=standing), as_json)


def _show(one: "DecisionInFull", as_json: bool) -> None:
    if as_json:
        return output.print_json(one)
    output.say(f"{one.id}. {one.text}", "bold")
    doubt = f", since {one.doubt}" if one.standing == "candidate" else ""
    successor = f" by {one.superseded_by}" if one.superseded_by else ""
    facts = [
        ("Standing", f"{one.standing}{doubt}{successor}"),
        ("Decided", f"{one.decided_on} ({one.source})"),
        ("Quote", one.quote and f'"{one.quote}" (line {", ".join(map(str, one.lines))})'),
        ("Rationale", one.rationale),
        ("Alternatives", "; ".join(one.alternatives)),
        ("Category", one.category),
        ("Due", one.due_on),
        *((p.part.capitalize(), p.person or p.name) for p in one.participants),
        *((f"Outcome {t.at:%Y-%m-%d}", f"{t.outcome}. {t.note}") for t in one.outcomes),
        *((f"Changed {r.at:%Y-%m-%d}", ", ".join(r.before)) for r in one.revisions),
    ]
    for name, value in facts:
        if value:
            output.paragraph(f"  {name}: {shorten(str(value), 2_000)}")
    return None
