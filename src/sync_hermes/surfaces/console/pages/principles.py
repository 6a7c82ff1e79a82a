"""A person's principles with their record, and the proposals that wait for them."""

from sync_hermes.api import principles as api
from sync_hermes.surfaces.console.forms import Form
from sync_hermes.surfaces.console.page import NOTHING_SHOWN, Action, Page, Values, Visit
from sync_hermes.surfaces.console.subjects import Subject

_ANSWER = "answer_"  # A field's name is this prefix plus a proposal's id.


def _load(visit: Visit) -> Values:
    found = visit.call(api.LIST_PRINCIPLES).principles
    return {
        "proposed": [one for one in found if one.status == api.Status.PROPOSED],
        "confirmed": [one for one in found if one.status == api.Status.CONFIRMED],
    }


def _proposals(found: api.Principles) -> Values:
    """Returns one fact per proposal, so that one added later does not make the form stale."""
    return {
        f"“{one.text}”": one.id for one in found.principles if one.status == api.Status.PROPOSED
    }


def _review(visit: Visit, form: Form) -> api.Principles:
    """Confirms or drops only the proposals that the page showed."""
    answers = {
        name.removeprefix(_ANSWER): answer
        for name, answer in form.fields.items()
        if name.startswith(_ANSWER)
    }
    confirmed = [
        {"id": id_, "text": form.fields.get(f"text_{id_}")}
        for id_, answer in answers.items()
        if answer == "confirm"
    ]
    dropped = [id_ for id_, answer in answers.items() if answer == "drop"]
    return visit.call(api.REVIEW_PRINCIPLES, confirm=confirmed, drop=dropped)


_PROPOSALS = Subject(
    "list of proposals", api.LIST_PRINCIPLES, api.Principles, _proposals, refills=True
)
_PRINCIPLE = Subject(
    "principle",
    api.LIST_PRINCIPLES,
    api.PrincipleWithRecord,
    lambda one: {
        "its wording": one.text,
        "its status": one.status,
        "its record": (one.record, one.evidence),
    },
    ("id",),
)
_ACTIONS = {
    "review": Action(
        api.REVIEW_PRINCIPLES, "Saved. Your agent gets those you confirmed.", _review, on=_PROPOSALS
    ),
    "add": Action(
        api.ADD_PRINCIPLE, "Added. Your agent gets it from its next turn.", on=NOTHING_SHOWN
    ),
    "confirm": Action(api.CONFIRM_PRINCIPLE, "Saved.", on=_PRINCIPLE),
    "drop": Action(api.DROP_PRINCIPLE, "Dropped. It will not be proposed again.", on=_PRINCIPLE),
    "judge": Action(api.JUDGE_CHOICE, "The record is corrected.", on=_PRINCIPLE),
}

PAGES = (Page("/profile/principles", "principles", _load, _ACTIONS),)
