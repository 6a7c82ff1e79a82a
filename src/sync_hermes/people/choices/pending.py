"""Decides which of an admin's rows wait for their person to accept them, and stores those rows."""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, delete, exists, func, insert, select

from sync_hermes.access import membership, permissions
from sync_hermes.access.call import Call
from sync_hermes.access.permissions import has_choices_not_recorded_by
from sync_hermes.access.tables import people
from sync_hermes.api.choice_table import ChoiceRow
from sync_hermes.core.ids import digest_of_texts
from sync_hermes.core.named import Named
from sync_hermes.core.sql import chunks
from sync_hermes.core.text import fold
from sync_hermes.people.choices.models import Answer, Plan, Scenario
from sync_hermes.people.choices.planning import supersedes
from sync_hermes.people.choices.tables import (
    choices,
    digest_of_ref,
    pending_choices,
    scenarios,
    settled_choices,
)

_Row = Row[*tuple[Any, ...]]


def scenarios_named(db: Connection, team_id: int, refs: Collection[str]) -> dict[str, Scenario]:
    """Returns each of these scenarios as its latest pending choice describes it."""
    if not refs:
        return {}
    kept = pending_choices.c
    latest = select(func.max(kept.id)).filter_by(team_id=team_id).group_by(kept.ref_digest)
    rows = db.execute(select(*kept[Scenario._fields]).where(kept.id.in_(latest)))
    return {row.ref: Scenario.of(row) for row in rows if row.ref in refs}


def apply_plan(call: Call, plan: Plan, everyone: Mapping[str, Named]) -> None:
    """Stores the plan's pending choices, and deletes the older ones that the plan replaces."""
    waiting = _waiting(call, {ref for _, ref in (*plan.writes, *plan.pending)})
    ended, added = [], []
    for (who, ref), answer in plan.writes.items() if waiting else ():
        old = waiting.get((everyone[who].id, ref))
        if old and not (old.dated and old.decided_at > answer.decided_at):
            ended.append(old.id)

    theirs = select(*settled_choices.c["person_id", "digest"]).filter_by(team_id=call.team.id)
    settled = set(map(tuple, call.db.execute(theirs))) if plan.pending else set()
    for (who, ref), answer in plan.pending.items():
        person_id, scenario = everyone[who].id, plan.scenarios[ref]
        if old := waiting.get((person_id, ref)):
            is_repeated = digest(ref, answer) == digest(ref, Answer.of(old))
            is_redescribed = is_repeated and Scenario.of(old) != scenario
            if not (is_redescribed or supersedes(answer, Answer.of(old))):
                continue
            ended.append(old.id)
        if (who, ref) not in plan.needless and (person_id, digest(ref, answer)) not in settled:
            assert call.caller.person, "what the operator records is never pending"
            by = {"recorded_at": call.at, "recorded_by": call.caller.person.id}
            added.append(row_for(call.team.id, person_id, scenario, answer) | by)
    remove(call.db, ended)
    for part in chunks(added):
        call.db.execute(insert(pending_choices), part)


def row_for(team_id: int, person_id: int, scenario: Scenario, answer: Answer) -> dict[str, Any]:
    place = {"team_id": team_id, "person_id": person_id, "ref_digest": digest_of_ref(scenario.ref)}
    return place | scenario._asdict() | answer._asdict()


def remove(db: Connection, ids: Collection[int]) -> None:
    for part in chunks(ids):
        db.execute(delete(pending_choices).where(pending_choices.c.id.in_(part)))


def digest(ref: str, answer: Answer) -> str:
    """Identifies a row across uploads. It omits `moved_by`, which a merge of people can change."""
    when = answer.decided_at.timestamp() if answer.dated else None
    said = [fold(answer.choice), fold(answer.first_choice or ""), answer.rationale, when]
    return digest_of_texts(ref, json.dumps(said))


def rows_to_accept(call: Call, rows: Sequence[ChoiceRow]) -> set[tuple[str, str]]:
    """Returns the (folded handle, ref) of each row that its person must accept first.

    The other rows are for people who have never had a key or a session, and touch nothing that
    someone else recorded. They count at once, so that a team whose people never sign in has views.
    """
    if (own := call.caller.person) is None:
        return set()
    others = {fold(row.person) for row in rows} - {fold(own.handle)}
    always = _handles_where(
        call, others, permissions.has_had_credentials() | _has_a_profile_elsewhere(own)
    )
    # This must not depend on whether a person answered a scenario, or the reply would reveal it.
    imported = _handles_where(call, others - always, has_choices_not_recorded_by(own))
    refs = _scenarios_imported_by_others(call, own) if imported else set()
    return {
        (who, row.scenario_id)
        for row in rows
        if (who := fold(row.person)) in always or (who in imported and row.scenario_id in refs)
    }


def _waiting(call: Call, refs: Collection[str]) -> dict[tuple[int, str], _Row]:
    """Returns the team's pending choices in these scenarios, by (person id, ref)."""
    in_team = select(pending_choices).filter_by(team_id=call.team.id)
    return {
        (row.person_id, row.ref): row
        for part in chunks(list(map(digest_of_ref, refs)))
        for row in call.db.execute(in_team.where(pending_choices.c.ref_digest.in_(part)))
    }


def _has_a_profile_elsewhere(admin: Named) -> ColumnElement[bool]:
    return exists().where(
        choices.c.person_id == people.c.id,
        ~choices.c.unaccepted,
        scenarios.c.id == choices.c.scenario_id,
        scenarios.c.team_id.not_in(membership.teams_run_by(admin)),
    )


def _handles_where(
    call: Call, handles: Collection[str], condition: ColumnElement[bool]
) -> set[str]:
    listed = select(people.c.folded).where(people.c.tenant_id == call.caller.tenant_id, condition)
    return {
        folded
        for part in chunks(handles)
        for folded in call.db.scalars(listed.where(people.c.folded.in_(part)))
    }


def _scenarios_imported_by_others(call: Call, admin: Named) -> set[str]:
    """Returns the refs of the team's scenarios in which the operator or another admin recorded a
    choice for someone else.
    """
    if (team := call.target.team) is None:
        return set()
    is_imported = exists().where(
        choices.c.scenario_id == scenarios.c.id,
        choices.c.recorded_by.is_distinct_from(admin.id),
        choices.c.recorded_by.is_distinct_from(choices.c.person_id),
    )
    return set(
        call.db.scalars(select(scenarios.c.ref).filter_by(team_id=team.id).where(is_imported))
    )
