"""A team's decision log, with candidates and decisions due for an outcome at the top."""

from sync_hermes.api import decisions as api
from sync_hermes.core.errors import Invalid
from sync_hermes.surfaces.console.forms import Form
from sync_hermes.surfaces.console.page import (
    NOTHING_SHOWN,
    Action,
    Download,
    Page,
    Values,
    Visit,
    path_to,
)
from sync_hermes.surfaces.console.roles import in_team
from sync_hermes.surfaces.console.subjects import Subject

_FILTERS = ("search", "since", "until", "category", "participant", "outcome", "standing", "meeting")
_AT_THE_TOP = 10


def _log(visit: Visit) -> Values:
    values, filters = in_team(visit), visit.asked(*_FILTERS, "due")

    def history(**more: object) -> api.DecisionHistory:
        return visit.call(api.QUERY_HISTORY, **visit.path, **more)

    log = history(**filters, **visit.paged(20))
    is_top = not filters and "offset" not in visit.query
    has_candidates = is_top and log.candidates and values["is_admin"]
    return values | {
        "log": log,
        "is_filtered": bool(filters),
        "due": history(due=True, limit=_AT_THE_TOP) if is_top else None,
        "candidates": history(standing="candidate", limit=_AT_THE_TOP) if has_candidates else None,
    }


def _one(visit: Visit) -> Values:
    return in_team(visit) | {"decision": visit.call(api.GET_DECISION, **visit.path)}


def _export(visit: Visit) -> Download:
    export = visit.call(
        api.EXPORT_DECISIONS, **visit.path, **visit.asked(*_FILTERS, "due", "format")
    )
    suffix = "csv" if export.format == "csv" else "md"
    name = f"{visit.path['team']}-decisions.{suffix}"
    return Download(name, export.content, f"text/{export.format}")


def _confirm(visit: Visit, form: Form) -> api.DecisionInFull:
    return _amend(visit, form, "confirmed")


def _reject(visit: Visit, form: Form) -> api.DecisionInFull:
    decision = {"id": form.fields.get("id"), **visit.path}
    return visit.call(api.AMEND_DECISION, **decision, standing="rejected")


def _amend(visit: Visit, form: Form, standing: str | None = None) -> api.DecisionInFull:
    """Amends a decision. Unlike in other forms, a blank field here clears the value."""
    blank = {name for name, text in form.fields.items() if not text.strip()}
    if "text" in blank:
        raise Invalid("Say what was decided. To drop a decision, reject it.")
    clear = blank & {"owner", "due_on", "category"}
    rationale = form.fields.get("rationale")
    return visit.send(api.AMEND_DECISION, form, clear=clear, rationale=rationale, standing=standing)


def _facts(one: api.Decision) -> Values:
    details = {"rationale", "alternatives", "owner", "due_on", "category", "decided_on"}
    return {
        "its wording": one.text,
        "its standing": one.standing,
        "its details": one.model_dump(include=details),
        "its outcome": one.outcome,
    }


def _to_decision(visit: Visit, decision: api.Decision) -> str:
    return path_to("teams", visit.path["team"], "decisions", decision.id)


_DECISION = Subject("decision", api.GET_DECISION, api.Decision, _facts, ("id",))
ACTIONS = {
    "confirm": Action(api.AMEND_DECISION, "The decision is confirmed.", _confirm, on=_DECISION),
    "reject": Action(api.AMEND_DECISION, "The decision is rejected.", _reject, on=_DECISION),
    "tag": Action(api.TAG_OUTCOME, "The outcome is recorded.", on=_DECISION),
}
_ENTER = {
    "enter": Action(
        api.ENTER_DECISION, "The decision is logged.", then=_to_decision, on=NOTHING_SHOWN
    )
}
_AMEND = {
    "amend": Action(api.AMEND_DECISION, "Saved. What it said before is kept.", _amend, on=_DECISION)
}

PAGES = (
    Page("/teams/{team}/decisions", "decisions", _log, ACTIONS | _ENTER),
    Page("/teams/{team}/decisions/export", None, _export),
    Page("/teams/{team}/decisions/{id}", "decision", _one, ACTIONS | _AMEND),
)
