"""`interview`: asks made-up dilemmas at the terminal, for a first profile."""

import sys
import textwrap
from typing import TYPE_CHECKING, Annotated

import typer

from sync_hermes.core.errors import Invalid
from sync_hermes.core.text import count_of, listed, shorten
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.options import Json, Person
from sync_hermes.surfaces.cli.start.profile import show_block

if TYPE_CHECKING:
    from sync_hermes.api.client import Client
    from sync_hermes.api.interview import Dilemma, Interview

commands = typer.Typer()

_WELCOME = (
    "These dilemmas are made up, and none has a right answer. Pick what you would really do, and "
    "say why in a sentence of English. Each answer is kept at once, so stop when you like."
)
_SKIP, _STOP = "s", "q"


@commands.command()
def interview(
    person: Person = None,
    questions: Annotated[
        int | None, typer.Option(min=0, help="How many in this sitting.  [default: 15]")
    ] = None,
    answers: Annotated[bool, typer.Option("--answers", help="List your answers instead.")] = False,
    forget: Annotated[
        str | None, typer.Option(metavar="DILEMMA", help="Delete that answer, or `all`, instead.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Answer made-up dilemmas, for a first profile in ten minutes.

    Run it again to go on where you stopped. Real decisions come to weigh more than these answers.
    """
    from sync_hermes.api import interview as api
    from sync_hermes.api.profiles import GET_PROFILE

    with connect() as client:
        if answers:
            return _list_answers(client, person, as_json)
        if forget == "all":
            state = client.call(api.FORGET_INTERVIEW, person=person)
        elif forget is not None:
            state = client.call(api.FORGET_INTERVIEW_ANSWER, person=person, dilemma=forget)
        else:
            state = run_interview(client, person, questions)
        if as_json:
            return output.print_json(state)
        return show_block(client.call(GET_PROFILE, person=person))


def run_interview(
    client: "Client", person: str | None, questions: int | None = None
) -> "Interview":
    """Runs one sitting of the interview.

    Prompts go to standard error, and end of input stops it.
    """
    from sync_hermes.api.interview import DILEMMAS_PER_SITTING, GET_INTERVIEW

    state = client.call(GET_INTERVIEW, person=person)
    most = min(state.left, DILEMMAS_PER_SITTING if questions is None else questions)
    if most:
        _print_wrapped(_WELCOME)
    for number in range(1, most + 1):
        if not (
            state.next
            and (after := _ask_dilemma(client, person, state.next, f"{number} of {most}"))
        ):
            break
        state = after
    _print_wrapped(f"\n{_summary(state)}\n")
    return state


def _ask_dilemma(
    client: "Client", person: str | None, one: "Dilemma", place: str
) -> "Interview | None":
    """Asks one dilemma. Returns the interview's new state, or None if the person stops."""
    from sync_hermes.api.interview import ANSWER_DILEMMA

    output.remark("")
    _print_wrapped(f"({place}) {one.question}")
    options = {str(number): option for number, option in enumerate(one.options, 1)}
    for number, option in options.items():
        output.remark(f"  {number}. {option}")
    prompt = f"Your choice (1 to {len(options)}, {_SKIP} to skip, {_STOP} to stop): "
    while (typed := _ask(prompt)) is not None and typed.lower() != _STOP:
        key = typed.lower().rstrip(".)")
        if key == _SKIP:
            return client.call(ANSWER_DILEMMA, person=person, dilemma=one.id, skip=True)
        if key in options:
            if (why := _ask("Why? ")) is None:
                break
            answer = {"dilemma": one.id, "choice": options[key], "why": why}
            try:
                return client.call(ANSWER_DILEMMA, person=person, **answer)
            except Invalid as error:
                output.remark(f"That was not kept: {error}")
    return None


def _ask(prompt: str) -> str | None:
    print(prompt, end="", file=sys.stderr, flush=True)
    try:
        line = sys.stdin.readline()
    except KeyboardInterrupt:
        line = ""
    except UnicodeDecodeError:
        raise Invalid(f"The input is not {sys.stdin.encoding}. Earlier answers are kept.") from None
    if not (line and sys.stdin.isatty()):
        output.remark("")
    return line.strip() if line else None


def _print_wrapped(text: str) -> None:
    output.remark("\n".join(textwrap.fill(line, 90) for line in text.split("\n")))


def _summary(state: "Interview") -> str:
    """Sums up a sitting. Leanings are shown only at its end, since knowing them biases answers."""
    names = [name.replace("_", " ") for name in state.leanings]
    found = f"You lean to {listed(names)}." if names else "No leaning stands out from chance."
    more = " Run `sync-hermes interview` again to go on." if state.left else ""
    return f"{count_of(state.answered, 'dilemma')} answered, {state.left} left. {found}{more}"


def _list_answers(client: "Client", person: str | None, as_json: bool) -> None:
    from sync_hermes.api.interview import LIST_INTERVIEW_ANSWERS

    found = client.call(LIST_INTERVIEW_ANSWERS, person=person, limit=1_000)
    if as_json:
        return output.print_json(found)
    return output.table(
        ("Dilemma", "When (UTC)", "Choice", "Why"),
        (
            (a.dilemma, a.answered_at, a.choice or "(skipped)", shorten(a.why))
            for a in found.answers
        ),
        empty="No answers yet. Start with `sync-hermes interview`.",
    )
