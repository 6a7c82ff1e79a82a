"""The choices that others recorded under a person's name, to accept or decline."""

from sync_hermes.api import pending_choices as api
from sync_hermes.surfaces.console.page import REVISIONS_AS_IDS, Action, Page, Values, Visit

_PAGE_SIZE = 200


def _load(visit: Visit) -> Values:
    asked = visit.asked("team") | visit.paged(_PAGE_SIZE)
    return {"pending": visit.call(api.LIST_PENDING_CHOICES, **asked), "page_size": _PAGE_SIZE}


_ACTIONS = {
    "accept": Action(
        api.ACCEPT_CHOICES, "Accepted, and your profile is up to date.", on=REVISIONS_AS_IDS
    ),
    "decline": Action(api.DECLINE_CHOICES, "Declined.", on=REVISIONS_AS_IDS),
}

PAGES = (Page("/profile/pending", "pending", _load, _ACTIONS),)
