"""Questions and answers in the database. In an open question, only current members count."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypedDict

from sqlalchemy import Row, Select, exists, func, select

from sync_hermes.access.call import Call
from sync_hermes.access.tables import members, people, teams
from sync_hermes.api.questions import QuestionId, Stage
from sync_hermes.core.errors import NotFound
from sync_hermes.people.choices.tables import choices, scenarios
from sync_hermes.teams.questions.tables import questions, sealed_answers

QuestionRow = Row[*tuple[Any, ...]]  # A row of `with_counts`.

IS_OPEN = questions.c.stage.in_([Stage.SEALED, Stage.DISCUSSING])


class Answer(NamedTuple):
    person_id: int
    handle: str
    opted_out: bool
    choice: str
    rationale: str
    first_choice: str | None = None
    moved_by: tuple[str, ...] = ()
    choice_id: int | None = None  # Set once the answers are revealed.


class Result(TypedDict):
    """The counts when the question closed. People who join or leave later do not change them."""

    members: int
    answered: int
    first_counts: dict[str, int]
    counts: dict[str, int]
    choice_ids: list[int | None]


def with_counts(person_id: int | None) -> Select[*tuple[Any, ...]]:
    """Selects questions, each with how many have answered and whether this person has."""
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


def find(call: Call, named: QuestionId) -> QuestionRow:
    if not (asked := call.db.execute(of_team(call).where(questions.c.id == named.id)).first()):
        raise NotFound(
            f"{call.team.handle} has no question {named.id}. "
            "`sync-hermes question list` shows the ids."
        )
    call.target.object_id = str(named.id)
    return asked


def answers_to(call: Call, asked: QuestionRow) -> list[Answer]:
    """Returns the answers, including sealed ones. The caller must not show those."""
    who = select(*people.c["id", "handle", "opted_out"]).order_by(people.c.folded)
    if not asked.result:
        who = who.join(members).where(members.c.team_id == asked.team_id)
    if asked.scenario is None:
        sealed = who.add_columns(*sealed_answers.c["choice", "rationale"]).join(
            sealed_answers, sealed_answers.c.person_id == people.c.id
        )
        rows = call.db.execute(sealed.where(sealed_answers.c.question_id == asked.id))
        return [Answer(*row) for row in rows]
    revealed = (
        who.add_columns(*choices.c["choice", "rationale", "first_choice", "moved_by", "id"])
        .join(choices, choices.c.person_id == people.c.id)
        .join(scenarios, scenarios.c.id == choices.c.scenario_id)
        .where(scenarios.c.team_id == asked.team_id, scenarios.c.ref == asked.scenario)
    )
    given = [Answer(*row) for row in call.db.execute(revealed)]
    counted = asked.result and set(asked.result["choice_ids"])
    return [one for one in given if counted is None or one.choice_id in counted]


def result_of(asked: QuestionRow, given: Sequence[Answer]) -> Result:
    def tally(chosen: Iterable[str | None]) -> dict[str, int]:
        return dict.fromkeys(asked.options, 0) | Counter(filter(None, chosen)) if given else {}

    return asked.result or Result(
        members=asked.members,
        answered=asked.answered,
        first_counts=tally(one.first_choice for one in given),
        counts=tally(one.choice for one in given),
        choice_ids=[one.choice_id for one in given],
    )
