"""The interview, a dilemma at a time, and the answers so far."""

from sync_hermes.api import interview as api
from sync_hermes.surfaces.console.forms import Form
from sync_hermes.surfaces.console.page import Action, Page, Values, Visit


def _load(visit: Visit) -> Values:
    interview = visit.call(api.GET_INTERVIEW)
    put = interview.answered + interview.skipped
    # A pause after each sitting, until the person asks for more.
    is_pause = put and not put % api.SITTING and visit.query.get("after") != str(put)
    return {
        "interview": interview,
        "put": put,
        "sitting": api.SITTING,
        "dilemma": None if is_pause else interview.next,
        "answers": visit.call(api.LIST_INTERVIEW_ANSWERS, **visit.paged(10)),
    }


def _answer(visit: Visit, form: Form) -> api.Interview:
    return visit.send(api.ANSWER_DILEMMA, form, why=form.fields.get("rationale"))


_ACTIONS = {
    "answer": Action(api.ANSWER_DILEMMA, "Kept.", _answer),
    "skip": Action(api.ANSWER_DILEMMA, "Skipped."),
    "forget": Action(api.FORGET_INTERVIEW_ANSWER, "That answer is deleted."),
    "start_over": Action(api.FORGET_INTERVIEW, "All your answers are deleted."),
}

PAGES = (Page("/profile/interview", "interview", _load, _ACTIONS),)
