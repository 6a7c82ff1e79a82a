"""Pages to submit a meeting, follow its capture, and match its speakers to members."""

import base64

from sync_hermes.api import captures as api
from sync_hermes.api.decisions import QUERY_HISTORY
from sync_hermes.core.errors import Invalid
from sync_hermes.surfaces.console.forms import Form
from sync_hermes.surfaces.console.page import NOTHING_SHOWN, Action, Page, Values, Visit, path_to
from sync_hermes.surfaces.console.pages import decisions
from sync_hermes.surfaces.console.roles import in_team
from sync_hermes.surfaces.console.subjects import Subject

_MAX_BODY = 24 << 20


def _all(visit: Visit) -> Values:
    return in_team(visit) | {
        "captures": visit.call(api.LIST_CAPTURES, **visit.path, **visit.paged(10)),
        "speakers": visit.call(api.LIST_SPEAKERS, **visit.path, **visit.paged(20, "speakers")),
    }


def _one(visit: Visit) -> Values:
    team = visit.path["team"]
    capture = visit.call(api.GET_CAPTURE, team=team, id=visit.path["capture"])
    found = None
    if capture.meeting and capture.has_ended:
        found = visit.call(
            QUERY_HISTORY, team=team, meeting=capture.meeting, standing="all", **visit.paged(20)
        )
    return in_team(visit) | {"capture": capture, "found": found}


def _capture(visit: Visit, form: Form) -> api.Capture:
    pasted = form.fields.get("transcript", "").strip()
    if bool(pasted) == bool(form.file):
        raise Invalid("Paste a transcript or a Fathom link, or else choose a file: one of the two.")
    if form.file:
        content = base64.b64encode(form.file.content).decode()
        return visit.send(api.CAPTURE_DECISION, form, file=content, name=form.file.name)
    if pasted.startswith(("https://", "http://")) and len(pasted.split()) == 1:
        return visit.send(api.CAPTURE_DECISION, form, transcript=None, url=pasted)
    return visit.send(api.CAPTURE_DECISION, form)


def _to_capture(visit: Visit, capture: api.Capture) -> str:
    return path_to("teams", visit.path["team"], "meetings", capture.id)


_SPEAKER = Subject(
    "speaker", api.LIST_SPEAKERS, api.Speaker, lambda one: {"the member": one.person}, ("name",)
)
_ACTIONS = {
    "capture": Action(
        api.CAPTURE_DECISION, "The meeting is handed in.", _capture, _to_capture, on=NOTHING_SHOWN
    ),
    "match": Action(api.MATCH_SPEAKER, "Saved, for past and future meetings.", on=_SPEAKER),
}

PAGES = (
    Page("/teams/{team}/meetings", "meetings", _all, _ACTIONS, max_body=_MAX_BODY),
    Page("/teams/{team}/meetings/{capture}", "meeting", _one, decisions.ACTIONS),
)
