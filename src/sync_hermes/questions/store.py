"""Questions and their answers in the database. Only a present member's answer is read."""

from typing import Any, NamedTuple

from sqlalchemy import Row, Select, exists, func, select

from sync_hermes.access.call import Call
from sync_hermes.access.tables import members, people, teams
from sync_hermes.api.questions import QuestionId, Stage
from sync_hermes.choices.tables import choices, scenarios
from sync_hermes.core.errors import NotFound
from sync_hermes.questions.tables import questions, sealed_answers

Asked = Row[*tuple[Any, ...]]  # A row of `with_counts`.

IS_OPEN = questions.c.stage.in_([Stage.SEALED, Stage.DISCUSSING])


class Given(NamedTuple):
    person_id: int
    handle: str
    opted_out: bool
    choice: str
    rationale: str
    first_choice: str | None = None
    moved_by: tuple[str, ...] = ()


def with_counts(person_id: int | None) -> Select[*tuple[Any, ...]]:
    """Questions, each with how many have answered, and whether that person has."""
    its_members = select(members.c.person_id).where(members.c.team_id == questions.c.team_id)
    sealed = select(sealed_answers.c.person_id).where(
        sealed_answers.c.question_id == questions.c.id
    )
    revealed = (
        select(choices.c.person_id)
        .join_from(choices, scenarios)
        .where(scenarios.c.team_id == questions.c.team_id, scenarios.c.ref == questions.c.scenario)
    )
    answerers = its_members.where(
        members.c.person_id.in_(sealed.correlate(questions))
        | members.c.person_id.in_(revealed.correlate(questions))
    )
    asker = select(people.c.handle).where(people.c.id == questions.c.asker_id, ~people.c.opted_out)
    return select(
        questions,
        teams.c.handle.label("team"),
        asker.scalar_subquery().label("asked_by"),
        its_members.with_only_columns(func.count()).scalar_subquery().label("members"),
        answerers.with_only_columns(func.count()).scalar_subquery().label("answered"),
        exists(answerers.where(members.c.person_id == person_id)).label("has_own_answer"),
    ).join_from(questions, teams)


def of_team(call: Call) -> Select[*tuple[Any, ...]]:
    own = call.caller.person
    return with_counts(own and own.id).where(questions.c.team_id == call.team.id)


def find(call: Call, named: QuestionId) -> Asked:
    if not (asked := call.db.execute(of_team(call).where(questions.c.id == named.id)).first()):
        raise NotFound(
            f"{call.team.handle} has no question {named.id}. "
            "`sync-hermes question list` shows the ids."
        )
    call.target.object_id = str(named.id)
    return asked


def answers_to(call: Call, asked: Asked) -> list[Given]:
    """Sealed ones too: it is for the caller to keep those from view."""
    who = select(*people.c["id", "handle", "opted_out"]).join(members)
    who = who.where(members.c.team_id == asked.team_id).order_by(people.c.folded)
    if asked.scenario is None:
        sealed = who.add_columns(*sealed_answers.c["choice", "rationale"]).join(
            sealed_answers, sealed_answers.c.person_id == people.c.id
        )
        rows = call.db.execute(sealed.where(sealed_answers.c.question_id == asked.id))
        return [Given(*row) for row in rows]
    revealed = (
        who.add_columns(*choices.c["choice", "rationale", "first_choice", "moved_by"])
        .join(choices, choices.c.person_id == people.c.id)
        .join(scenarios, scenarios.c.id == choices.c.scenario_id)
        .where(scenarios.c.team_id == asked.team_id, scenarios.c.ref == asked.scenario)
    )
    return [Given(*row) for row in call.db.execute(revealed)]
