"""What a team is asked: answering alone, seeing the others, and changing one's mind."""

from sync_hermes.api import questions as api
from sync_hermes.surfaces.console.forms import Form
from sync_hermes.surfaces.console.page import Action, Page, Values, Visit, path_to
from sync_hermes.surfaces.console.pages.roles import in_team

_MOVER = "mover:"  # Starts the name of a checkbox, which ends in a handle.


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


_ASK = {"ask": Action(api.ASK_TEAM, "It now waits for every member.", then=_to_question)}
_ACTIONS = {
    "answer": Action(api.ANSWER_QUESTION, "Your answer is saved.", _answer),
    "reveal": Action(api.REVEAL_ANSWERS, "The answers are out. Discuss them."),
    "close": Action(api.CLOSE_QUESTION, "The decision is logged."),
    "withdraw": Action(api.WITHDRAW_QUESTION, "The question is withdrawn."),
}

PAGES = (
    Page("/teams/{team}/questions", "questions", _list, _ASK),
    Page("/teams/{team}/questions/{id}", "question", _one, _ACTIONS),
)
