"""What is said about the person, the evidence for it, and who has read it."""

from collections import defaultdict
from typing import NamedTuple

from sync_hermes.api import profiles as api
from sync_hermes.api.access import LIST_KEYS
from sync_hermes.api.audit import LIST_AUDIT, AuditEntry
from sync_hermes.api.choices import DELETE_CHOICE, LIST_CHOICES
from sync_hermes.api.shadow import GET_AGENT_LIFT
from sync_hermes.api.sign_ins import CONSOLE
from sync_hermes.surfaces.console.page import Action, Page, Values, Visit

_READS = 500


class Reader(NamedTuple):
    latest: AuditEntry
    reads: int
    label: str | None  # Of the key.


def _load(visit: Visit) -> Values:
    readers = _readers(visit)  # Before this page's own read is among them.
    return {
        "profile": visit.call(api.GET_PROFILE),
        "low_confidence": api.LOW_CONFIDENCE,
        "corrections": visit.call(api.LIST_CORRECTIONS, **visit.paged(20, "corrections")),
        "choices": visit.call(LIST_CHOICES, **visit.paged(10)),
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


_ACTIONS = {
    "dispute": Action(api.DISPUTE_SIGNAL, "Disputed. That signal no longer describes you."),
    "withdraw": Action(api.WITHDRAW_QUOTE, "Withdrawn. That quote is no longer evidence."),
    "undo": Action(api.UNDO_CORRECTION, "The correction is taken back."),
    "delete": Action(DELETE_CHOICE, "The choice is deleted, and your profile is recomputed."),
}

PAGES = (Page("/profile", "profile", _load, _ACTIONS),)
