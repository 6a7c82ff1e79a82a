"""Proposed signal labels, shown as differences from the labels that count now."""

from sync_hermes.api import signal_labels as api
from sync_hermes.surfaces.console.forms import Form
from sync_hermes.surfaces.console.page import Action, Page, Values, Visit
from sync_hermes.surfaces.console.subjects import Subject

_REJECT = "reject_"  # A checkbox's name is this prefix plus a choice's id.


def _load(visit: Visit) -> Values:
    return {"batch": visit.call(api.LIST_LABELS)}


def _review(visit: Visit, form: Form) -> api.ReviewedLabels:
    reject = [name.removeprefix(_REJECT) for name in form.fields if name.startswith(_REJECT)]
    return visit.send(api.REVIEW_LABELS, form, reject=reject)


_BATCH = Subject(
    "batch", api.LIST_LABELS, api.LabelBatch, lambda one: {"its labels": one.revision}, refills=True
)
_ALL = Subject(
    "set of labels",
    api.LIST_LABELS,
    api.LabelBatch,
    lambda one: {"those that wait": (one.revision, one.more), "those confirmed": one.confirmed},
)
_ACTIONS = {
    "review": Action(
        api.REVIEW_LABELS, "Saved. The labels that you confirmed count now.", _review, on=_BATCH
    ),
    "undo": Action(api.UNDO_LABELS, "Undone. The built-in model's labels count again.", on=_ALL),
}

PAGES = (Page("/profile/labels", "labels", _load, _ACTIONS),)
