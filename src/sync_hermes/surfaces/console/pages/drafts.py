"""The decisions that a person's agent heard, to confirm, edit or discard."""

from sync_hermes.api import drafts as api
from sync_hermes.surfaces.console.forms import Form
from sync_hermes.surfaces.console.page import Action, Page, Values, Visit
from sync_hermes.surfaces.console.pages.roles import teams_of


def _load(visit: Visit) -> Values:
    return {
        "drafts": visit.call(api.LIST_DRAFTS, **visit.paged(10)),
        "teams": [team.team for team in teams_of(visit) if team.role],
        "kept_days": api.KEPT_DAYS,
    }


def _confirm(visit: Visit, form: Form) -> api.Confirmed:
    """Here, a field that was emptied is meant to be. Else the agent's words would stand."""
    typed = {name: form.fields.get(name) for name in ("question", "choice", "rationale")}
    options = form.fields["options"].splitlines() if "options" in form.fields else None
    listed = options and [option for option in options if option.strip()]
    return visit.send(api.CONFIRM_DRAFT, form, **typed, options=listed)


_ACTIONS = {
    "confirm": Action(api.CONFIRM_DRAFT, "Recorded, and your profile is up to date.", _confirm),
    "discard": Action(api.DISCARD_DRAFT, "The draft is discarded."),
}

PAGES = (Page("/profile/drafts", "drafts", _load, _ACTIONS),)
