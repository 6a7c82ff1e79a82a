"""The interview, a dilemma at a time, and the answers so far."""

from sync_hermes.api import interview as api
from sync_hermes.surfaces.console.forms import Form
from sync_hermes.surfaces.console.page import Action, Page, Values, Visit
from sync_hermes.surfaces.console.subjects import Subject


def _load(visit: Visit) -> Values:
    interview = visit.call(api.GET_INTERVIEW)
    put = interview.answered + interview.skipped
    # A pause after each sitting, until the person asks for more.
    is_pause = put and not put % api.DILEMMAS_PER_SITTING and visit.query.get("after") != str(put)
    return {
        "interview": interview,
        "put": put,
        "sitting": api.DILEMMAS_PER_SITTING,
        "dilemma": None if is_pause else interview.next,
        "answers": visit.call(api.LIST_INTERVIEW_ANSWERS, **visit.paged(10)),
    }


def _answer(visit: Visit, form: Form) -> api.Interview:
    return visit.send(api.ANSWER_DILEMMA, form, why=form.fields.get("rationale"))


_NEXT = Subject(
    "interview", api.GET_INTERVIEW, api.Interview, lambda one: {"its dilemma": one.next}
)
_ANSWER = Subject("answer", api.LIST_INTERVIEW_ANSWERS, api.DilemmaAnswer, keys=("dilemma",))
_ANSWERS = Subject(
    "interview",
    api.GET_INTERVIEW,
    api.Interview,
    lambda one: {"your answers": (one.answered, one.skipped)},
)
_ACTIONS = {
    "answer": Action(api.ANSWER_DILEMMA, "Kept.", _answer, on=_NEXT, locks_late=True),
    "skip": Action(api.ANSWER_DILEMMA, "Skipped.", on=_NEXT),
    "forget": Action(api.FORGET_INTERVIEW_ANSWER, "That answer is deleted.", on=_ANSWER),
    "start_over": Action(api.FORGET_INTERVIEW, "All your answers are deleted.", on=_ANSWERS),
}

PAGES = (Page("/profile/interview", "interview", _load, _ACTIONS),)
