"""Asking a question, and moving it on: to discussion, into the decision log, or away."""

from collections import Counter

from sqlalchemy import delete, func, insert, select, update

from sync_hermes.access.call import Call
from sync_hermes.access.directory import lock_tenant
from sync_hermes.api import questions as api
from sync_hermes.api.choice_table import ChoiceRow
from sync_hermes.api.decisions import MOST_NAMES, NewDecision
from sync_hermes.api.questions import Stage
from sync_hermes.choices import own_words
from sync_hermes.choices.operations import NewLearner
from sync_hermes.core.errors import Conflict, Forbidden, Invalid
from sync_hermes.core.text import listed
from sync_hermes.decisions.keeping import enter_decision
from sync_hermes.language.embedder import Embedder
from sync_hermes.questions import showing, store
from sync_hermes.questions.answering import option_of, row_of
from sync_hermes.questions.store import Asked
from sync_hermes.questions.tables import questions, sealed_answers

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
    return showing.in_full(call, id_)


def reveal_answers(
    new_learner: NewLearner, call: Call, named: api.QuestionId
) -> api.QuestionInFull:
    scenario, learner = own_words.ref_for_question(call, named.id), new_learner(call)
    own_words.study(call, _first_choices(call, named, scenario), learner)
    lock_tenant(call)
    own_words.record(call, _first_choices(call, named, scenario), learner, relayed=True)
    return _move(call, named, Stage.DISCUSSING, scenario=scenario, revealed_at=call.at)


def close_question(embedder: Embedder, call: Call, closing: api.Closing) -> api.QuestionInFull:
    embedder.embed([closing.rationale])  # Loads the model, which is slow, ahead of the lock.
    lock_tenant(call)
    asked = _steered(call, closing, Stage.DISCUSSING)
    given = store.answers_to(call, asked)
    counts = Counter(one.choice for one in given)
    choice = option_of(asked, closing.choice) if closing.choice else _most_chosen(counts)
    backers = [one.handle for one in given if one.choice == choice and not one.opted_out]
    decided = NewDecision(
        team=call.team.handle,
        text=f"{asked.question} Decided: {choice}",
        rationale=closing.rationale or f"Chosen by {counts[choice]} of {len(given)} who answered.",
        alternatives=tuple(option for option in asked.options if option != choice),
        category=asked.category,
        supported_by=tuple(backers[:MOST_NAMES]),
    )
    decision = enter_decision(embedder, call, decided)
    return _move(call, closing, Stage.CLOSED, decision_id=decision.id)


def withdraw_question(call: Call, named: api.QuestionId) -> api.QuestionInFull:
    lock_tenant(call)
    _steered(call, named, Stage.SEALED, Stage.DISCUSSING)
    return _move(call, named, Stage.WITHDRAWN)


def _steered(call: Call, named: api.QuestionId, *stages: Stage) -> Asked:
    asked = store.find(call, named)
    if not showing.may_steer(call, asked):
        raise Forbidden("That is for whoever asked the question, or an admin.")
    if asked.stage not in stages:
        stage = "being discussed" if asked.stage == Stage.DISCUSSING else asked.stage
        raise Conflict(f"Question {asked.id} is {stage}.{_NEXT_STEP.get(asked.stage, '')}")
    return asked


def _first_choices(call: Call, named: api.QuestionId, scenario: str) -> list[ChoiceRow]:
    asked = _steered(call, named, Stage.SEALED)
    if not (given := store.answers_to(call, asked)):
        raise Conflict("Nobody has answered yet. Wait, or withdraw the question.")
    return [row_of(call, asked, one._replace(first_choice=one.choice), scenario) for one in given]


def _most_chosen(counts: Counter[str]) -> str:
    leading = [option for option, count in counts.items() if count == max(counts.values())]
    if len(leading) != 1:
        tie = f"{listed(map(repr, leading))} are tied" if leading else "No answer is left"
        raise Invalid(f"{tie}. Say which option was decided.")
    return leading[0]


def _move(call: Call, named: api.QuestionId, stage: Stage, **also: object) -> api.QuestionInFull:
    call.db.execute(delete(sealed_answers).filter_by(question_id=named.id))
    call.db.execute(update(questions).filter_by(id=named.id).values(stage=stage, **also))
    return showing.in_full(call, named.id)
