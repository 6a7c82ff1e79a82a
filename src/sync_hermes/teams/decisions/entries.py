"""Enters and amends decisions, and tags their outcomes. Every earlier version is kept."""

from typing import Any

from sqlalchemy import insert, update

from sync_hermes.access.call import Call
from sync_hermes.access.directory import lock_tenant
from sync_hermes.api import decisions as api
from sync_hermes.api.decisions import Part, Standing
from sync_hermes.core.errors import Conflict, Invalid
from sync_hermes.core.language.embedder import Embedder
from sync_hermes.teams.decisions import store
from sync_hermes.teams.decisions.speakers import Speakers
from sync_hermes.teams.decisions.tables import decision_log, decision_outcomes, decision_revisions

MOST_CHANGES = 500  # Per decision. Revisions and outcomes are counted separately.

_COLUMNS = {"text", "rationale", "alternatives", "due_on", "category", "decided_on", "standing"}


def get_decision(call: Call, named: api.DecisionId) -> api.DecisionInFull:
    decision = store.in_full(call, named.id)
    call.target.object_id = str(named.id)
    return decision


def enter_decision(embedder: Embedder, call: Call, new: api.NewDecision) -> api.DecisionInFull:
    vector = store.embedding_of(embedder, new.text, new.rationale)
    lock_tenant(call)
    fields = {"text": new.text, "decided_on": new.decided_on or call.at.date(), "vector": vector}
    id_ = store.add(call, new, Speakers(call), standing=Standing.CONFIRMED, **fields)
    if new.supersedes:
        amend_decision(
            embedder, call, api.Amendment(team=new.team, id=new.supersedes, superseded_by=id_)
        )
    return get_decision(call, api.DecisionId(team=new.team, id=id_))


def amend_decision(embedder: Embedder, call: Call, change: api.Amendment) -> api.DecisionInFull:
    lock_tenant(call)
    before = get_decision(call, change)
    if before.standing is Standing.SUPERSEDED:
        raise Conflict(f"Decision {before.id} is superseded. Amend {before.superseded_by} instead.")
    _check_room(before.id, len(before.revisions))
    values: dict[str, Any] = change.model_dump(include=_COLUMNS, exclude_none=True)
    values |= dict.fromkeys(change.clear & _COLUMNS)
    if change.superseded_by:
        _check_successor(call, before, change.superseded_by)
        values |= {"standing": Standing.SUPERSEDED, "superseded_by": change.superseded_by}
    if values.keys() & {"text", "rationale"}:
        wording = values.get("text", before.text), values.get("rationale", before.rationale)
        values["vector"] = store.embedding_of(embedder, *wording)
    if values:
        call.db.execute(update(decision_log).filter_by(id=before.id).values(values))
    parts = change.parts() | ({Part.OWNER: ()} if "owner" in change.clear else {})
    store.set_parts(call, before.id, parts, Speakers(call))

    was, now = (one.model_dump(mode="json") for one in (before, get_decision(call, change)))
    if changed := {name: value for name, value in was.items() if now[name] != value}:
        call.db.execute(
            insert(decision_revisions), _change_row(call, before.id) | {"before": changed}
        )
    return get_decision(call, change)


def tag_outcome(call: Call, new: api.NewOutcome) -> api.DecisionInFull:
    """Records an outcome. A repeat is ignored, except `too_early`, which postpones it again."""
    lock_tenant(call)
    decision = get_decision(call, new)
    if decision.standing in (Standing.CANDIDATE, Standing.REJECTED):
        raise Conflict(
            f"Decision {new.id} is {decision.standing}, and so has no outcome. An admin can "
            "confirm it with `sync-hermes decision confirm`."
        )
    latest = decision.outcome
    is_repeat = latest and (latest.outcome, latest.note) == (new.outcome, new.note)
    if not is_repeat or new.outcome is api.Outcome.TOO_EARLY:
        _check_room(new.id, len(decision.outcomes))
        tag = new.model_dump(include={"outcome", "note"})
        call.db.execute(insert(decision_outcomes), _change_row(call, new.id) | tag)
    return get_decision(call, new)


def _check_successor(call: Call, before: api.Decision, successor_id: int) -> None:
    if successor_id == before.id:
        raise Invalid("A decision cannot supersede itself.")
    for one in (before, store.in_full(call, successor_id)):
        if one.standing is not Standing.CONFIRMED:
            raise Conflict(f"Both must be confirmed, and decision {one.id} is {one.standing}.")


def _check_room(id_: int, kept: int) -> None:
    if kept >= MOST_CHANGES:
        raise Conflict(f"Decision {id_} has {MOST_CHANGES} changes. Enter a new one in its place.")


def _change_row(call: Call, id_: int) -> dict[str, Any]:
    by = call.caller.person
    return {"decision_id": id_, "at": call.at, "by_id": by and by.id}
