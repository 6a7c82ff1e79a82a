"""Scenarios and choices in the database."""

import hashlib
from collections.abc import Collection, Mapping
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    Select,
    delete,
    exists,
    func,
    select,
    true,
    tuple_,
)

from sync_hermes.access import directory, membership
from sync_hermes.access.call import Call
from sync_hermes.access.tables import people, teams
from sync_hermes.choices.models import Answer, Change, Plan, Scenario, Stored
from sync_hermes.choices.tables import choices, scenarios
from sync_hermes.core.named import Named
from sync_hermes.core.sql import chunks, upsert

# The order of history. A choice that replaces another keeps its id, so the id alone will not do.
IN_ORDER = (choices.c.decided_at, choices.c.recorded_at, choices.c.id)


def made_before(choice_id: int | None) -> ColumnElement[bool]:
    """With no choice named, all are."""
    if choice_id is None:
        return true()
    named = choices.alias()
    place = select(*(named.c[column.name] for column in IN_ORDER)).where(named.c.id == choice_id)
    return tuple_(*IN_ORDER) < place.scalar_subquery()


def scenario_of(row: Row[*tuple[Any, ...]]) -> Scenario:
    return Scenario(row.ref, row.question, row.context, row.category, tuple(row.options))


def find_scenarios(
    db: Connection, team_id: int, refs: Collection[str]
) -> dict[str, tuple[int, Scenario]]:
    """Those that exist, each with its id."""
    rows = _scenario_rows(db, select(scenarios), team_id, refs)
    return {row.ref: (row.id, scenario_of(row)) for row in rows}


def load(db: Connection, team_id: int, refs: Collection[str]) -> dict[str, Stored]:
    """Those of the scenarios that exist, each with everyone's answer."""
    found = {id_: Stored(one, {}) for id_, one in find_scenarios(db, team_id, refs).values()}
    answers = select(choices.c.scenario_id, people.c.folded, *choices.c[Answer._fields]).join_from(
        choices, people
    )
    for part in chunks(found):
        rows = db.execute(answers.where(choices.c.scenario_id.in_(part)))
        for scenario_id, person, choice, first_choice, rationale, moved_by, *when in rows:
            answer = Answer(choice, first_choice, rationale, tuple(moved_by), *when)
            found[scenario_id].answers[person] = answer
    return {stored.scenario.ref: stored for stored in found.values()}


def save(call: Call, plan: Plan) -> Change:
    everyone = directory.ensure_people(call, plan.people.values())
    membership.enrol(call, call.team, everyone.values())
    return write(call, plan, everyone)


def write(
    call: Call, plan: Plan, everyone: Mapping[str, Named], *, by_themselves: bool = False
) -> Change:
    described = [
        {"team_id": call.team.id, "ref_digest": _digest(ref), **scenario._asdict()}
        for ref, scenario in plan.scenarios.items()
        if ref in plan.changed_scenarios
    ]
    upsert(call.db, scenarios, ["team_id", "ref_digest"], described)
    listed = select(scenarios.c.ref, scenarios.c.id)
    ids = {row.ref: row.id for row in _scenario_rows(call.db, listed, call.team.id, plan.scenarios)}

    answers = {(everyone[who].id, ids[ref]): answer for (who, ref), answer in plan.writes.items()}
    caller = call.caller.person and call.caller.person.id
    done = 0
    for part in chunks(answers.items()):
        rows = [
            {"person_id": person, "scenario_id": scenario, **answer._asdict()}
            | {"recorded_at": call.at, "recorded_by": person if by_themselves else caller}
            for (person, scenario), answer in part
        ]
        upsert(call.db, choices, ["scenario_id", "person_id"], rows)
        done += len(part)
        call.progress("Saving choices", done, len(answers))
    return Change(
        call.team.id,
        rationales={pair: answer.rationale for pair, answer in answers.items()},
        replaced=[(everyone[who].id, ids[ref]) for who, ref in plan.replaced],
        changed_scenario_ids={ids[ref] for ref in plan.changed_scenarios},
        earliest=plan.earliest,
    )


def remove(db: Connection, choice_id: int, scenario_id: int) -> None:
    """A scenario goes with its last choice: its question may be as personal as the answer."""
    db.execute(delete(choices).where(choices.c.id == choice_id))
    answered = exists().where(choices.c.scenario_id == scenario_id)
    db.execute(delete(scenarios).where(scenarios.c.id == scenario_id, ~answered))


def newest_first() -> Select[*tuple[Any, ...]]:
    """Choices with the fields of the API's `Choice`."""
    recorder = select(people.c.handle).where(people.c.id == choices.c.recorded_by)
    return (
        select(
            choices.c.id,
            teams.c.handle.label("team"),
            scenarios.c.ref.label("scenario"),
            func.coalesce(scenarios.c.question, scenarios.c.ref).label("question"),
            *choices.c[Answer._fields],
            recorder.scalar_subquery().label("recorded_by"),
        )
        .select_from(choices.join(scenarios).join(teams))
        .order_by(*(column.desc() for column in IN_ORDER))
    )


def _scenario_rows(
    db: Connection, query: Select[*tuple[Any, ...]], team_id: int, refs: Collection[str]
) -> list[Row[*tuple[Any, ...]]]:
    in_team = query.where(scenarios.c.team_id == team_id)
    return [
        row
        for part in chunks([_digest(ref) for ref in refs])
        for row in db.execute(in_team.where(scenarios.c.ref_digest.in_(part)))
    ]


def _digest(ref: str) -> str:
    return hashlib.sha256(ref.encode()).hexdigest()
