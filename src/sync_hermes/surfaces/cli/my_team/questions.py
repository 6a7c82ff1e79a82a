"""`team ask` and `question`: put a question to a team, and answer, reveal and close it."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from sync_hermes.core.text import listed, one_line, shorten
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.options import Json, Limit, Offset, Team, TeamArgument

if TYPE_CHECKING:
    from sync_hermes.api.operation import Operation
    from sync_hermes.api.questions import QuestionInFull, TeamAnswer

team_commands = typer.Typer()
group = typer.Typer(name="question")

QuestionId = Annotated[int, typer.Argument(metavar="ID", help="From `question list`.")]

_NEXT_STEP = {
    "sealed": "Each member answers in the console, without seeing the others. Then whoever asked, "
    "or an admin, reveals the answers there or with `sync-hermes question reveal {id}`.",
    "discussing": "Each may now change their answer, and name who moved them. Then an admin closes "
    "it, in the console or with `sync-hermes question close {id}`.",
    "closed": "It is decision {decision} in the log.",
    "withdrawn": "It was withdrawn.",
}


@team_commands.command()
def ask(
    team: TeamArgument,
    question: Annotated[str, typer.Argument(help="A real one, which the team has to decide.")],
    option: Annotated[list[str], typer.Option(help="Give two or more, each with its own flag.")],
    context: Annotated[str | None, typer.Option(help="What to know before answering.")] = None,
    category: Annotated[str | None, typer.Option(help="Default: inferred.")] = None,
    as_json: Json = False,
) -> None:
    """Put a question to the team. Each answers it without seeing the others."""
    from sync_hermes.api.questions import ASK_TEAM

    more = {"context": context, "category": category}
    _call(ASK_TEAM, as_json, team=team, question=question, options=option, **more)


@group.command("list")
def list_questions(
    team: Team, limit: Limit = 50, offset: Offset = 0, as_json: Json = False
) -> None:
    """List a team's questions, the open ones first."""
    from sync_hermes.api.questions import LIST_QUESTIONS

    with connect() as client:
        found = client.call(LIST_QUESTIONS, team=team, limit=limit, offset=offset)
    if as_json:
        return output.print_json(found)
    output.table(
        ("Id", "Asked (UTC)", "Stage", "Answered", "Question"),
        (
            (q.id, q.asked_at, q.stage, f"{q.answered} of {q.members}", shorten(q.question, 80))
            for q in found.questions
        ),
        empty="No questions. Put one with `sync-hermes team ask`.",
    )
    return output.more(len(found.questions), offset, found.total)


@group.command()
def show(
    question_id: QuestionId,
    team: Team,
    limit: Limit = 50,
    offset: Offset = 0,
    as_json: Json = False,
) -> None:
    """Show a question with your answer.

    Once the answers are revealed, it shows everyone's.
    """
    from sync_hermes.api.questions import GET_QUESTION

    _call(GET_QUESTION, as_json, team=team, id=question_id, limit=limit, offset=offset)


@group.command()
def answer(
    question_id: QuestionId,
    team: Team,
    choice: Annotated[str, typer.Option(help="One of its options.")],
    rationale: Annotated[str, typer.Option(help="Why. The team reads it after the reveal.")],
    moved_by: Annotated[
        list[str] | None, typer.Option(help="After discussion: a member who changed your mind.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Give or change your answer. It takes your own human key."""
    from sync_hermes.api.questions import ANSWER_QUESTION

    said = {"choice": choice, "rationale": rationale, "moved_by": moved_by}
    _call(ANSWER_QUESTION, as_json, team=team, id=question_id, **said)


@group.command()
def reveal(question_id: QuestionId, team: Team, as_json: Json = False) -> None:
    """End the sealed round, and show the team its answers."""
    from sync_hermes.api.questions import REVEAL_ANSWERS

    _call(REVEAL_ANSWERS, as_json, team=team, id=question_id)


@group.command()
def close(
    question_id: QuestionId,
    team: Team,
    choice: Annotated[str | None, typer.Option(help="Default: the option that most chose.")] = None,
    rationale: Annotated[str | None, typer.Option(help="For the decision log.")] = None,
    as_json: Json = False,
) -> None:
    """End the discussion, and log what was decided. For an admin."""
    from sync_hermes.api.questions import CLOSE_QUESTION

    _call(CLOSE_QUESTION, as_json, team=team, id=question_id, choice=choice, rationale=rationale)


@group.command()
def withdraw(question_id: QuestionId, team: Team, as_json: Json = False) -> None:
    """End a question with no decision. Sealed answers are deleted unseen."""
    from sync_hermes.api.questions import WITHDRAW_QUESTION

    _call(WITHDRAW_QUESTION, as_json, team=team, id=question_id)


def _call(operation: "Operation[Any, QuestionInFull]", as_json: bool, **arguments: Any) -> None:
    with connect() as client:
        asked = client.call(operation, **arguments)
    if as_json:
        return output.print_json(asked)
    output.say(f"Question {asked.id}: {asked.question}", "bold")
    if asked.context:
        output.paragraph(asked.context)
    for option in asked.options:
        now, first = asked.counts.get(option), asked.first_counts.get(option)
        output.say(f"  {option}: {now} (at first {first})" if asked.counts else f"  {option}")
    output.say(f"{asked.answered} of {asked.members} have answered.")
    for one in asked.answers or filter(None, [asked.own]):
        output.paragraph(_line(one))
    if asked.answers:
        output.more(len(asked.answers), arguments.get("offset", 0), asked.answered)
    return output.paragraph(
        _NEXT_STEP[asked.stage].format(
            id=f"{asked.id} --team {asked.team}", decision=asked.decision
        )
    )


def _line(one: "TeamAnswer") -> str:
    changed = f", at first {one.first_choice}" if one.first_choice not in (None, one.choice) else ""
    moved = f", moved by {listed(one.moved_by)}" if one.moved_by else ""
    who = one.person or "(not named)"
    return f'  {who}: {one.choice}{changed}{moved}. "{one_line(one.rationale)}"'
