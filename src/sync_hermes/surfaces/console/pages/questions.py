"""A team's questions: answer one, see the revealed answers, and change one's mind."""

from sync_hermes.api import questions as api
from sync_hermes.surfaces.console.forms import Form
from sync_hermes.surfaces.console.page import NOTHING_SHOWN, Action, Page, Values, Visit, path_to
from sync_hermes.surfaces.console.roles import in_team
from sync_hermes.surfaces.console.subjects import Subject

_MOVER = "mover:"  # A checkbox's name is this prefix plus a handle.


def _list(visit: Visit) -> Values:
    listed = visit.call(api.LIST_QUESTIONS, **visit.path, **visit.paged(20))
    return in_team(visit) | {"questions": listed}


def _one(visit: Visit) -> Values:
    asked = visit.call(api.GET_QUESTION, **visit.path, **visit.paged(50))
    return in_team(visit) | {"asked": asked, "mover": _MOVER}


def _answer(visit: Visit, form: Form) -> api.QuestionInFull:
    ticked = [name.removeprefix(_MOVER) for name in form.fields if name.startswith(_MOVER)]
    typed = form.arguments(api.NewTeamAnswer).get("moved_by", [])
    return visit.send(api.ANSWER_QUESTION, form, moved_by=ticked + typed)


def _to_question(visit: Visit, asked: api.TeamQuestion) -> str:
    return path_to("teams", visit.path["team"], "questions", asked.id)


_OWN_ANSWER = Subject(
    "question",
    api.GET_QUESTION,
    api.QuestionInFull,
    lambda one: {"its stage": one.stage, "your answer": one.own},
)
_QUESTION = Subject(
    "question",
    api.GET_QUESTION,
    api.QuestionInFull,
    lambda one: {
        "its stage": one.stage,
        "how many have answered": (one.answered, one.members),
        "the count": one.counts,
    },
    refills=True,
)
_ASK = {
    "ask": Action(
        api.ASK_TEAM, "It now waits for every member.", then=_to_question, on=NOTHING_SHOWN
    )
}
_ACTIONS = {
    "answer": Action(
        api.ANSWER_QUESTION, "Your answer is saved.", _answer, on=_OWN_ANSWER, locks_late=True
    ),
    "reveal": Action(
        api.REVEAL_ANSWERS, "The answers are out. Discuss them.", on=_QUESTION, locks_late=True
    ),
    "close": Action(api.CLOSE_QUESTION, "The decision is logged.", on=_QUESTION),
    "withdraw": Action(api.WITHDRAW_QUESTION, "The question is withdrawn.", on=_QUESTION),
}

PAGES = (
    Page("/teams/{team}/questions", "questions", _list, _ASK),
    Page("/teams/{team}/questions/{id}", "question", _one, _ACTIONS),
)
