"""`profile`: prints a person's profile, with its evidence and precedents."""

from typing import TYPE_CHECKING, Annotated

import typer

from sync_hermes.core.text import count_of, one_line, shorten
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.options import Json, Person

if TYPE_CHECKING:
    from sync_hermes.api.precedents import Precedent
    from sync_hermes.api.profiles import Evidence, Interviewed, Profile, SignalScore

commands = typer.Typer()

_HALF_SCALE = 10


@commands.command()
def profile(
    person: Person = None,
    situation: Annotated[
        str | None, typer.Option(help="A decision at hand, to find precedents for.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show how a person decides, and the evidence for it."""
    from sync_hermes.api.profiles import GET_PROFILE

    with connect() as client:
        read = client.call(GET_PROFILE, person=person, situation=situation)
    if as_json:
        return output.print_json(read)
    show_block(read)
    if situation:
        show_precedents(read.precedents)
    if not (read.choices_count or read.interview):
        return None
    output.say()
    output.table(
        ("Signal", "Less ... more than others", "Score", "Reasons", "Established"),
        ((s.label, _interval(s), f"{s.score:+.2f}", s.reasons, _standing(s)) for s in read.signals),
    )
    for one in read.changes:
        output.say(
            f"\nSince {one.since}, {one.direction} {one.signal}: {one.later.reasons} of "
            f"{one.later.out_of} reasons, against {one.earlier.reasons} of {one.earlier.out_of}."
        )
    for signal in (signal for signal in read.signals if signal.evidence):
        output.say(f"\n{signal.label}", "bold")
        _show_quotes(signal.evidence)
    if read.interview:
        _show_interview(read.interview)
    return None


def show_precedents(precedents: "list[Precedent]") -> None:
    output.say(
        "\nPrecedents, nearest first" if precedents else "\nNo past decision is near.", "bold"
    )
    for one in precedents:
        when = f"{one.decided_at:%Y-%m-%d}" if one.dated else "undated"
        notes = [when, *["hypothetical"] * one.hypothetical]
        notes += ["another here went the other way"] * bool(one.differs_from)
        output.paragraph(f"{one.question} ({', '.join(notes)})")
        because = f': "{one_line(one.rationale)}"' if one.rationale else ""
        output.paragraph(f"  → {one.choice}{because}")


def _show_quotes(evidence: "list[Evidence]") -> None:
    for said in evidence:
        output.paragraph(
            f'  "{shorten(said.quote, 300)}" ({shorten(said.choice)}: {shorten(said.question)})'
        )


def _show_interview(interview: "Interviewed") -> None:
    output.say(
        f"\nHypothetical: {count_of(interview.answers, 'answer')} in the interview, each weighing "
        f"{interview.weight:.2f} of a real reason",
        "bold",
    )
    for signal in interview.signals:
        leans = ", beyond chance" if signal.name in interview.leanings else ""
        if signal.taken or signal.evidence:
            output.say(f"{signal.label}: taken in {signal.taken} of {signal.offered}{leans}")
            _show_quotes(signal.evidence)


def show_block(read: "Profile") -> None:
    counts = [count_of(read.choices_count, "choice"), count_of(read.reasons_count, "reason")]
    if read.interview:
        counts.append(count_of(read.interview.answers, "interview answer"))
    output.say(
        f"{read.person}: {', '.join(counts)}, confidence {read.model_confidence:.2f}", "bold"
    )
    output.paragraph(read.context_block)


def _standing(signal: "SignalScore") -> str:
    return "disputed" if signal.disputed else "yes" if signal.established else ""


def _interval(signal: "SignalScore") -> str:
    low, score, high = (round(v * _HALF_SCALE) for v in (signal.low, signal.score, signal.high))
    return "".join(
        "●" if at == score else "│" if at == 0 else "─" if low <= at <= high else "·"
        for at in range(-_HALF_SCALE, _HALF_SCALE + 1)
    )
