"""A question's lifecycle: ask it, reveal the answers, then close or withdraw it."""

from collections import Counter
from collections.abc import Mapping

from sqlalchemy import delete, func, insert, select, update

from sync_hermes.access.call import Call
from sync_hermes.access.directory import lock_tenant
from sync_hermes.api import questions as api
from sync_hermes.api.choice_table import ChoiceRow
from sync_hermes.api.decisions import MOST_NAMES, NewDecision
from sync_hermes.api.questions import Stage
from sync_hermes.core.errors import Conflict, Forbidden, Invalid
from sync_hermes.core.language.embedder import Embedder
from sync_hermes.core.text import listed
from sync_hermes.people.choices import own_answers
from sync_hermes.people.choices.handlers import NewLearner
from sync_hermes.people.choices.sides import sides_of
from sync_hermes.teams.decisions.entries import enter_decision
from sync_hermes.teams.questions import queries, store
from sync_hermes.teams.questions.answers import option_of, row_of
from sync_hermes.teams.questions.store import QuestionRow
from sync_hermes.teams.questions.tables import questions, sealed_answers

_NEXT_STEP = {
    Stage.SEALED: " Reveal its answers first.",
    Stage.DISCUSSING: " An admin can close it.",
}


def ask_team(call: Call, new: api.NewQuestion) -> api.QuestionInFull:
    lock_tenant(call)
    still_open = select(func.count()).where(questions.c.team_id == call.team.id, store.IS_OPEN)
    if call.db.execute(still_open).scalar_one() >= api.MOST_OPEN:
        raise Conflict(f"The team has {api.MOST_OPEN} open questions. Close or withdraw one first.")
    asker = call.caller.person
    row = new.model_dump(exclude={"team"}) | {
        "team_id": call.team.id,
        "asker_id": asker and asker.id,
        "stage": Stage.SEALED,
        "asked_at": call.at,
    }
    id_ = call.db.execute(insert(questions).values(row).returning(questions.c.id)).scalar_one()
    return queries.in_full(call, id_)


def reveal_answers(
    new_learner: NewLearner, call: Call, named: api.QuestionId
) -> api.QuestionInFull:
    scenario, learner = own_answers.ref_for_question(call, named.id), new_learner(call)
    own_answers.study(call, _first_choices(call, named, scenario), learner)
    lock_tenant(call)
    own_answers.record(call, _first_choices(call, named, scenario), learner, relayed=True)
    return _move(call, named, Stage.DISCUSSING, scenario=scenario, revealed_at=call.at)


def close_question(embedder: Embedder, call: Call, closing: api.Closing) -> api.QuestionInFull:
    embedder.embed([closing.rationale])  # Load the slow model before taking the lock.
    lock_tenant(call)
    asked = _find_to_manage(call, closing, Stage.DISCUSSING)
    given = store.answers_to(call, asked)
    counts = Counter(one.choice for one in given)
    sides = sides_of([*asked.options, *counts], asked.question)
    choice = option_of(asked, closing.choice) if closing.choice else _most_chosen(counts, sides)
    alike = [one for one in sides if one == choice or (sides[one] and sides[one] == sides[choice])]
    backers = [one.handle for one in given if one.choice in alike and not one.opted_out]
    chosen = f"Chosen by {counts[choice]} of {len(given)} who answered."
    if more := sum(counts[one] for one in alike) - counts[choice]:
        chosen += f" {more} more took the same side."
    decided = NewDecision(
        team=call.team.handle,
        text=f"{asked.question} Decided: {choice}",
        rationale=closing.rationale or chosen,
        alternatives=tuple(option for option in asked.options if option not in alike),
        category=asked.category,
        supported_by=tuple(backers[:MOST_NAMES]),
    )
    decision = enter_decision(embedder, call, decided)
    result = store.result_of(asked, given)
    return _move(call, closing, Stage.CLOSED, decision_id=decision.id, result=result)


def withdraw_question(call: Call, named: api.QuestionId) -> api.QuestionInFull:
    lock_tenant(call)
    _find_to_manage(call, named, Stage.SEALED, Stage.DISCUSSING)
    return _move(call, named, Stage.WITHDRAWN)


def _find_to_manage(call: Call, named: api.QuestionId, *stages: Stage) -> QuestionRow:
    asked = store.find(call, named)
    if not queries.may_steer(call, asked):
        raise Forbidden("That is for whoever asked the question, or an admin.")
    if asked.stage not in stages:
        stage = "being discussed" if asked.stage == Stage.DISCUSSING else asked.stage
        raise Conflict(f"Question {asked.id} is {stage}.{_NEXT_STEP.get(asked.stage, '')}")
    return asked


def _first_choices(call: Call, named: api.QuestionId, scenario: str) -> list[ChoiceRow]:
    asked = _find_to_manage(call, named, Stage.SEALED)
    if not (given := store.answers_to(call, asked)):
        raise Conflict("Nobody has answered yet. Wait, or withdraw the question.")
    return [row_of(call, asked, one._replace(first_choice=one.choice), scenario) for one in given]


def _most_chosen(counts: Counter[str], sides: Mapping[str, str | None]) -> str:
    """Returns the most chosen option on the winning side.

    Raises `Invalid` if sides are tied, or if none is ahead of an abstention.
    """
    by_side = Counter(sides[option] for option in counts.elements() if sides[option])
    most = max(by_side.values(), default=0)
    ahead = [option for option in counts if sides[option] and by_side[sides[option]] == most]
    if aside := [option for option in counts if not sides[option] and counts[option] >= most]:
        raise Invalid(f"No side is ahead of '{aside[0]}'. Say which option was decided.")
    if len({sides[option] for option in ahead}) != 1:
        tie = f"{listed(map(repr, ahead))} are tied" if ahead else "No answer is left"
        raise Invalid(f"{tie}. Say which option was decided.")
    return max((option for option in sides if option in ahead), key=counts.__getitem__)


def _move(call: Call, named: api.QuestionId, stage: Stage, **also: object) -> api.QuestionInFull:
    call.db.execute(delete(sealed_answers).filter_by(question_id=named.id))
    call.db.execute(update(questions).filter_by(id=named.id).values(stage=stage, **also))
    return queries.in_full(call, named.id)
