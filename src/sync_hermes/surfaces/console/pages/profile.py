"""What is said about the person, the evidence for it, and who has read it."""

from collections import defaultdict
from typing import NamedTuple

from sync_hermes.api import profiles as api
from sync_hermes.api.access import LIST_KEYS
from sync_hermes.api.audit import LIST_AUDIT, AuditEntry
from sync_hermes.api.choices import DELETE_CHOICE, LIST_CHOICES, Choice
from sync_hermes.api.evaluation import GET_AGENT_LIFT
from sync_hermes.api.pending_choices import LIST_PENDING_CHOICES
from sync_hermes.api.sign_ins import CONSOLE
from sync_hermes.surfaces.console.page import NOTHING_SHOWN, Action, Page, Values, Visit
from sync_hermes.surfaces.console.subjects import Subject

_READS = 500


class Reader(NamedTuple):
    latest: AuditEntry
    reads: int
    label: str | None  # The label of the key that read it.


def _load(visit: Visit) -> Values:
    readers = _readers(visit)  # First, so that this page's own read is not listed.
    return {
        "profile": visit.call(api.GET_PROFILE),
        "low_confidence": api.LOW_CONFIDENCE,
        "corrections": visit.call(api.LIST_CORRECTIONS, **visit.paged(20, "corrections")),
        "choices": visit.call(LIST_CHOICES, **visit.paged(10)),
        "pending": visit.call(LIST_PENDING_CHOICES, limit=1).total,
        "lift": visit.call(GET_AGENT_LIFT),
        "readers": readers,
        "reads_counted": _READS,
    }


def _readers(visit: Visit) -> list[Reader]:
    reads = visit.call(
        LIST_AUDIT, about_me=True, operation=api.GET_PROFILE.name, outcome="ok", limit=_READS
    )
    grouped = defaultdict(list)
    for read in reads.entries:
        grouped[read.surface, read.key_id if read.surface != CONSOLE else None].append(read)
    labels = {key.id: key.label for key in visit.call(LIST_KEYS, limit=1_000).keys}
    return [Reader(own[0], len(own), labels.get(own[0].key_id or "")) for own in grouped.values()]


_SIGNAL = Subject(
    "signal",
    api.GET_PROFILE,
    api.SignalScore,
    lambda one: {"whether you dispute it": one.disputed},
    ("name",),
)
_CORRECTION = Subject("correction", api.LIST_CORRECTIONS, api.Correction, keys=("id",))
_CHOICE = Subject("choice", LIST_CHOICES, Choice, keys=("id",))
_ACTIONS = {
    "dispute": Action(
        api.DISPUTE_SIGNAL, "Disputed. That signal no longer describes you.", on=_SIGNAL
    ),
    "withdraw": Action(
        api.WITHDRAW_QUOTE, "Withdrawn. That quote is no longer evidence.", on=NOTHING_SHOWN
    ),
    "undo": Action(api.UNDO_CORRECTION, "The correction is taken back.", on=_CORRECTION),
    "delete": Action(
        DELETE_CHOICE, "The choice is deleted, and your profile is recomputed.", on=_CHOICE
    ),
}

PAGES = (Page("/profile", "profile", _load, _ACTIONS),)
