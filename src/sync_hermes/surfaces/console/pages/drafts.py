"""The decisions that were found in a person's chats, to keep, edit or drop."""

from sync_hermes.api import drafts as api
from sync_hermes.surfaces.console.forms import Form
from sync_hermes.surfaces.console.page import Action, Page, Values, Visit
from sync_hermes.surfaces.console.roles import teams_of
from sync_hermes.surfaces.console.subjects import Subject


def _load(visit: Visit) -> Values:
    return {
        "drafts": visit.call(api.LIST_DRAFTS, **visit.paged(10)),
        "teams": [team.team for team in teams_of(visit) if team.role],
        "kept_days": api.KEPT_DAYS,
    }


def _confirm(visit: Visit, form: Form) -> api.Confirmed:
    """Confirms a draft. Blank fields are sent as blank, or the agent's wording would be kept."""
    typed = {name: form.fields.get(name) for name in ("question", "choice", "rationale")}
    options = form.fields["options"].splitlines() if "options" in form.fields else None
    listed = options and [option for option in options if option.strip()]
    return visit.send(api.CONFIRM_DRAFT, form, **typed, options=listed)


_DRAFT = Subject(
    "draft",
    api.LIST_DRAFTS,
    api.Draft,
    lambda one: {
        "the choice": one.choice,
        "the reason": one.rationale,
        "the options": one.options,
        "its revision": one.revision,
    },
    ("id",),
)
_ACTIONS = {
    "confirm": Action(
        api.CONFIRM_DRAFT,
        "Recorded, and your profile is up to date.",
        _confirm,
        on=_DRAFT,
        locks_late=True,
    ),
    "discard": Action(api.DISCARD_DRAFT, "The draft is discarded.", on=_DRAFT),
}

PAGES = (Page("/profile/drafts", "drafts", _load, _ACTIONS),)
