"""`team` commands that show how a team decides: alignment, voice, fault lines and trust."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from sync_hermes.core.text import shorten
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.options import Json, TeamArgument, Viewer

if TYPE_CHECKING:
    from sync_hermes.api.team_views import FilteredView, SideSignal

commands = typer.Typer()

Category = Annotated[str | None, typer.Option(help="Only this category's scenarios.")]
Quarter = Annotated[str | None, typer.Option(help="Only this quarter's, such as 2025-Q3.")]
Listed = Annotated[int, typer.Option(help="How long each list may be, up to 200.")]


@commands.command()
def alignment(
    team: TeamArgument,
    category: Category = None,
    quarter: Quarter = None,
    person: Viewer = None,
    limit: Listed = 10,
    as_json: Json = False,
) -> None:
    """Show who chooses alike, and who is most like you.

    It also shows who chooses differently.
    """
    from sync_hermes.api.team_views import GET_TEAM_ALIGNMENT

    asked = {"category": category, "quarter": quarter, "person": person, "limit": limit}
    with connect() as client:
        view = client.call(GET_TEAM_ALIGNMENT, team=team, **asked)
    if as_json:
        return output.print_json(view)
    output.paragraph(view.summary)
    for title, pairs in (
        ("Most aligned", view.most_aligned),
        ("Most divergent", view.most_divergent),
        ("Most like you", view.most_like_you),
    ):
        _section(
            (title, "Agreed", "Usual", "Alignment", "95% interval", "Beyond chance"),
            (
                (
                    " and ".join(pair.people),
                    f"{pair.agreed} of {pair.shared}",
                    pair.expected,
                    f"{pair.alignment:+.2f}",
                    f"{pair.low:+.2f} to {pair.high:+.2f}",
                    "yes" * pair.beyond_chance,
                )
                for pair in pairs
            ),
        )
    return _filters(view)


@commands.command()
def voice(
    team: TeamArgument,
    category: Category = None,
    quarter: Quarter = None,
    limit: Listed = 10,
    as_json: Json = False,
) -> None:
    """Show who changes minds, and who is never heard."""
    from sync_hermes.api.team_views import GET_VOICE_EQUITY

    with connect() as client:
        view = client.call(
            GET_VOICE_EQUITY, team=team, category=category, quarter=quarter, limit=limit
        )
    if as_json:
        return output.print_json(view)
    output.paragraph(view.summary)
    if not view.citations:
        return output.say("Citations come from the column moved_by.")
    _section(
        ("Cited", "Citations", "By people", "Share", "95% interval", "Of choices", "Beyond chance"),
        (
            (
                one.person,
                one.citations,
                one.cited_by,
                *_shares(one.share, one.low, one.high),
                f"{one.participation:.0%}",
                "yes" * one.beyond_chance,
            )
            for one in view.voices
        ),
    )
    _section(
        ("Never cited", "Choices", "Citations expected"),
        ((one.person, one.choices, one.expected_citations) for one in view.never_cited),
    )
    if spread := view.concentration:
        output.say(
            f"\nAs concentrated as {spread.effective_voices} equal voices; Gini {spread.gini}."
        )
    return _filters(view)


@commands.command("fault-lines")
def fault_lines(
    team: TeamArgument,
    category: Category = None,
    quarter: Quarter = None,
    person: Viewer = None,
    limit: Listed = 10,
    as_json: Json = False,
) -> None:
    """Show where a team splits, and where it agrees.

    It also shows the camps that the team falls into.
    """
    from sync_hermes.api.team_views import GET_FAULT_LINES

    asked = {"category": category, "quarter": quarter, "person": person, "limit": limit}
    with connect() as client:
        view = client.call(GET_FAULT_LINES, team=team, **asked)
    if as_json:
        return output.print_json(view)
    output.paragraph(view.summary)
    _section(
        ("Fault line", "Votes", "What sets a side apart"),
        (
            (shorten(f.question, 90), _votes(f.counts), _signals(f.signals))
            for f in view.fault_lines
        ),
    )
    for camp in view.camps:
        own = ", yours" if camp.name == view.your_camp else ""
        output.say(f"\nCamp {camp.name}{own}: {camp.people:,} of the people", "bold")
        if camp.signals:
            output.say(f"  Cites {_signals(camp.signals)}")
        for one in camp.positions[:3]:
            output.say(
                f"  {shorten(one.option, 30)} by {one.votes} of {one.out_of}, against {one.others} "
                f"of {one.others_out_of}: {shorten(one.question, 90)}"
            )
    _section(
        ("Common ground", "Votes"),
        ((shorten(one.question, 90), _votes(one.counts)) for one in view.common_ground),
    )
    return _filters(view)


@commands.command("relevant-voices")
def relevant_voices(
    team: TeamArgument,
    question: Annotated[str, typer.Option(help="The decision at hand.")],
    limit: Listed = 5,
    as_json: Json = False,
) -> None:
    """Suggest who should weigh in on one decision."""
    from sync_hermes.api.team_views import FIND_RELEVANT_VOICES

    with connect() as client:
        view = client.call(FIND_RELEVANT_VOICES, team=team, question=question, limit=limit)
    if as_json:
        return output.print_json(view)
    output.paragraph(view.summary)
    _section(("Ask", "Why"), ((one.person, one.why) for one in view.voices))
    if view.calls_for:
        output.say(f"\nThe question seems to turn on: {', '.join(view.calls_for)}.")
    return None


@commands.command()
def trust(
    team: TeamArgument,
    category: Annotated[str | None, typer.Option(help="The kind of decision.")] = None,
    question: Annotated[str, typer.Option(help="Or the decision itself.")] = "",
    person: Viewer = None,
    limit: Listed = 5,
    as_json: Json = False,
) -> None:
    """Recommend to whom you could delegate a decision. Nothing is delegated."""
    from sync_hermes.api.trust import GET_TRUST_RECOMMENDATION

    asked = {"category": category, "question": question, "person": person, "limit": limit}
    with connect() as client:
        view = client.call(GET_TRUST_RECOMMENDATION, team=team, **asked)
    if as_json:
        return output.print_json(view)
    output.paragraph(view.summary)
    if not view.recommendations and not view.keeps:
        output.say("State a preference with `sync-hermes preference set`.")
    return _section(
        ("Person", "Basis", "Why"), ((r.person, r.basis, r.why) for r in view.recommendations)
    )


def _section(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    if listed := list(rows):
        output.say()
        output.table(headers, listed)


def _filters(view: "FilteredView") -> None:
    for flag, names in (("--category", view.categories), ("--quarter", view.quarters)):
        if len(names) > 1:
            output.paragraph(f"\nWith {flag}: {shorten(', '.join(names), 400)}")


def _shares(share: float, low: float, high: float) -> tuple[str, str]:
    return f"{share:.0%}", f"{low:.0%} to {high:.0%}"


def _votes(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{shorten(option, 25)} {count:,}" for option, count in [*counts.items()][:4])


def _signals(signals: Sequence["SideSignal"]) -> str:
    return "; ".join(
        f"{one.signal} ({shorten(one.side, 20)}, {one.people} of {one.out_of})" for one in signals
    )
