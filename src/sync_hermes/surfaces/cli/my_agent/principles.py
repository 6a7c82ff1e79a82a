"""`principle`: state, review and drop the rules that a person decides by."""

import re
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sync_hermes.core.errors import Invalid
from sync_hermes.core.text import count_of, shorten
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.options import Json, Person

if TYPE_CHECKING:
    from sync_hermes.api.client import Client
    from sync_hermes.api.principles import Judgment, PrincipleWithRecord

group = typer.Typer(name="principle")

PrincipleId = Annotated[str, typer.Argument(metavar="ID", help="From `principle list`.")]

_HOW_TO_REVIEW = (
    "Type y to confirm them all. Or name exceptions, as in `d2 e3 s4`: d drops one for good, e "
    "rewords it, s leaves it for later, and the rest are confirmed. q changes nothing."
)


@group.command()
def add(
    words: Annotated[
        list[str], typer.Argument(metavar="[PERSON] TEXT", help="The rule, as one quoted sentence.")
    ],
    as_json: Json = False,
) -> None:
    """State a principle. It reaches your agent at once, and outranks anything measured."""
    from sync_hermes.api.principles import ADD_PRINCIPLE

    if len(words) > 2:
        raise typer.BadParameter('Put the rule between quotes: principle add me "Never on Friday."')
    with connect() as client:
        added = client.call(ADD_PRINCIPLE, person=words[0] if words[1:] else None, text=words[-1])
    if as_json:
        return output.print_json(added)
    return output.say(f"Principle {added.id} is {added.status}.")


@group.command("list")
def list_principles(person: Person = None, as_json: Json = False) -> None:
    """Show your principles, how you kept them, and new proposals."""
    from sync_hermes.api.principles import LIST_PRINCIPLES

    with connect() as client:
        found = client.call(LIST_PRINCIPLES, person=person)
    if as_json:
        return output.print_json(found)
    for one in found.principles:
        _show(one, "")
        output.say(f"    id: {one.id}\n")
    if not found.principles:
        output.say("None yet. State one with `principle add`, or let `reflect` propose some.")
    elif any(map(_needs_review, found.principles)):
        output.say("`sync-hermes principle review` settles those that wait, in one step.")
    return None


@group.command()
def confirm(
    principle_id: PrincipleId,
    text: Annotated[str | None, typer.Option(help="In place of its wording.")] = None,
    as_json: Json = False,
) -> None:
    """Confirm a proposal, or reword or reaffirm a principle.

    Reaffirm one to stand by it after you have broken it.
    """
    from sync_hermes.api.principles import CONFIRM_PRINCIPLE

    with connect() as client:
        done = client.call(CONFIRM_PRINCIPLE, id=principle_id, text=text)
    return output.print_json(done) if as_json else output.say(f"Confirmed: {done.text}")


@group.command()
def drop(principle_id: PrincipleId, as_json: Json = False) -> None:
    """Drop a principle or a proposal. It is not proposed again."""
    from sync_hermes.api.principles import DROP_PRINCIPLE

    with connect() as client:
        done = client.call(DROP_PRINCIPLE, id=principle_id)
    return output.print_json(done) if as_json else output.say(f"Dropped: {done.text}")


@group.command()
def judge(
    principle_id: PrincipleId,
    choice: Annotated[int, typer.Argument(help="Its number in `principle list` or `choice list`.")],
    verdict: Annotated[Literal["kept", "broken", "unrelated"], typer.Argument()],
    as_json: Json = False,
) -> None:
    """Say whether a choice kept a principle or broke it.

    Your answer replaces whatever a model found.
    """
    from sync_hermes.api.principles import JUDGE_CHOICE

    with connect() as client:
        done = client.call(JUDGE_CHOICE, id=principle_id, choice_id=choice, verdict=verdict)
    return output.print_json(done) if as_json else _show(done, "")


@group.command()
def review(
    person: Person = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Confirm every proposal.")] = False,
    as_json: Json = False,
) -> None:
    """Confirm, reword or drop all that awaits review, in one step.

    That is each proposal, and each principle that you have broken twice.
    """
    from sync_hermes.api.principles import LIST_PRINCIPLES, REVIEW_PRINCIPLES

    if as_json and not yes:
        raise typer.BadParameter("--json asks nothing, so it needs --yes.")
    with connect() as client:
        if not yes:
            return None if review_waiting(client, person) else output.say("Nothing waits.")
        found = client.call(LIST_PRINCIPLES, person=person).principles
        proposed = [{"id": one.id} for one in found if one.status == "proposed"]
        left = client.call(REVIEW_PRINCIPLES, person=person, confirm=proposed)
    return output.print_json(left) if as_json else output.say(f"Confirmed {len(proposed)}.")


def review_waiting(client: "Client", person: str | None) -> bool:
    """Runs the review at the terminal. Returns False if there was nothing to review."""
    from sync_hermes.api.principles import LIST_PRINCIPLES, REVIEW_PRINCIPLES

    waiting = list(filter(_needs_review, client.call(LIST_PRINCIPLES, person=person).principles))
    if not waiting:
        return False
    for number, one in enumerate(waiting, 1):
        output.say()
        _show(one, f"{number}. ")
    output.say()
    output.paragraph(_HOW_TO_REVIEW)
    if (verbs := _ask_what_to_do(len(waiting))) is None:
        output.say("Nothing was changed.")
        return True
    confirmed = [
        {"id": one.id, "text": _reworded(one.text) if verb == "e" else None}
        for one, verb in zip(waiting, verbs, strict=True)
        if verb in "ye"
    ]
    dropped = [one.id for one, verb in zip(waiting, verbs, strict=True) if verb == "d"]
    client.call(REVIEW_PRINCIPLES, person=person, confirm=confirmed, drop=dropped)
    output.say(f"Confirmed {len(confirmed)}, and dropped {len(dropped)}.")
    return True


def _ask_what_to_do(count: int) -> list[str] | None:
    """Returns y, d, e or s for each principle, or None to change nothing."""
    while (said := typer.prompt("Your answer", err=True).strip().lower()) not in ("q", "n", "no"):
        verbs = ["y"] * count
        if said in ("y", "yes"):
            return verbs
        named = [(verb, int(n)) for verb, n in re.findall(r"([des]) ?(\d{1,3})", said)]
        is_understood = re.fullmatch(r"(?:[des] ?\d{1,3}[ ,]*)+", said)
        if is_understood and all(1 <= number <= count for _, number in named):
            for verb, number in named:
                verbs[number - 1] = verb
            return verbs
        output.remark(f"Type y, q, or letters with numbers from 1 to {count}, such as d1.")
    return None


def _reworded(text: str) -> str:
    from sync_hermes.api.fields import parse
    from sync_hermes.api.principles import NewPrinciple

    output.remark(f"\nIn place of: {text}")
    while True:  # Ask again, so that a typo does not lose the other answers.
        try:
            return parse(NewPrinciple, {"text": typer.prompt("Your wording", err=True)}).text
        except Invalid as error:
            output.remark(str(error))


def _needs_review(one: "PrincipleWithRecord") -> bool:
    return one.status == "proposed" or one.questioned or one.withheld


def _show(one: "PrincipleWithRecord", number: str) -> None:
    output.say(f"{number}{one.text}", "bold")
    if one.status == "proposed":
        output.say("    Proposed by a model. No agent sees it until you confirm it.")
    else:
        unjudged = f", {count_of(one.unjudged, 'later choice')} not judged yet" * bool(one.unjudged)
        output.say(f"    Kept {count_of(one.kept, 'time')}, broken {one.broken}{unjudged}.")
    if one.questioned:
        output.say("    Your last two choices that bear on it broke it. Does it still hold?")
    if one.withheld:
        output.say("    It rests on words that you withdrew, so no agent gets it. Reword it, or")
        output.say("    confirm it again if it tells nothing of them.")
    for judged in (*one.record[:5], *one.evidence[:3]):
        _show_judgment(judged)


def _show_judgment(one: "Judgment") -> None:
    words = f': "{shorten(one.quote, 200)}"' if one.quote else ", by your own word"
    label = "from" if one.judged_by == "evidence" else one.verdict
    what = f"{shorten(one.question, 70)} → {shorten(one.choice, 40)}"
    output.say(f"    {label} #{one.choice_id} {what}{words}")
