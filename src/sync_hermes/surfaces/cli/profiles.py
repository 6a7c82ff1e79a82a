from typing import TYPE_CHECKING, Annotated

import typer

from sync_hermes.core.text import count_of, shorten
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.options import Json, Limit, Offset, Person
from sync_hermes.surfaces.cli.session import connect

if TYPE_CHECKING:
    from sync_hermes.api.profiles import Evidence, Interviewed, Profile, SignalScore

commands = typer.Typer()
feedback_group = typer.Typer(name="feedback", help="See the thumbs given on advice.")

_HALF_SCALE = 10


@commands.command()
def profile(
    person: Person = None,
    situation: Annotated[
        str | None, typer.Option(help="A decision at hand. What bears on it comes first.")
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
    output.say(
        f"{read.person}: {count_of(read.choices_count, 'choice')}, "
        f"{count_of(read.reasons_count, 'reason')}, confidence {read.model_confidence:.2f}",
        "bold",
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


@feedback_group.command("list")
def list_feedback(
    person: Person = None, limit: Limit = 50, offset: Offset = 0, as_json: Json = False
) -> None:
    """List a person's feedback, each with the read that it is about."""
    from sync_hermes.api.profiles import LIST_FEEDBACK

    with connect() as client:
        found = client.call(LIST_FEEDBACK, person=person, limit=limit, offset=offset)
    if as_json:
        return output.print_json(found)
    output.table(
        ("Given (UTC)", "Useful", "Read", "Read at", "Comment"),
        (
            (f.given_at, "yes" if f.useful else "no", f.read_id, f.read_at, f.comment)
            for f in found.feedback
        ),
        empty="No feedback yet. It comes from a 👍 or 👎 on the agent's advice.",
    )
    return output.more(len(found.feedback), offset, found.total)
