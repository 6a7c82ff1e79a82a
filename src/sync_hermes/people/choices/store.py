"""Scenarios and choices in the database."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    Select,
    case,
    delete,
    exists,
    func,
    select,
    true,
    tuple_,
    update,
)

from sync_hermes.access import directory, membership
from sync_hermes.access.call import Call
from sync_hermes.access.tables import people, teams
from sync_hermes.core.named import Named
from sync_hermes.core.sql import chunks, upsert
from sync_hermes.people.choices import pending
from sync_hermes.people.choices.models import Answer, Change, Plan, Scenario, Stored
from sync_hermes.people.choices.tables import choices, digest_of_ref, scenarios

# Chronological order. A replacement keeps the old choice's id, so the id alone is not enough.
IN_ORDER = (choices.c.decided_at, choices.c.recorded_at, choices.c.id)


def made_before(
    choice_id: int | None, order: Sequence[ColumnElement[Any]] = IN_ORDER
) -> ColumnElement[bool]:
    """Matches the choices that come before the given one, or all choices if it is None."""
    if choice_id is None:
        return true()
    named = choices.alias()
    place = select(*(named.c[column.name] for column in IN_ORDER)).where(named.c.id == choice_id)
    return tuple_(*order) < place.scalar_subquery()


def find_scenarios(
    db: Connection, team_id: int, refs: Collection[str]
) -> dict[str, tuple[int, Scenario]]:
    """Returns the id and details of each of these scenarios that exists, by ref."""
    rows = _scenario_rows(db, select(scenarios), team_id, refs)
    return {row.ref: (row.id, Scenario.of(row)) for row in rows}


def load(db: Connection, team_id: int, refs: Collection[str]) -> dict[str, Stored]:
    """Loads each of these scenarios that exists, with everyone's answers, by ref."""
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
    change = write(call, plan, everyone)
    if own := call.caller.person:
        _mark_reworded(call, plan, own)
    else:
        _accept_repeated(call, plan)
    return change


def _mark_reworded(call: Call, plan: Plan, own: Named) -> None:
    """Marks other people's choices in reworded scenarios as unaccepted, since their meaning
    changed.
    """
    reworded = find_scenarios(call.db, call.team.id, plan.reworded)
    for part in chunks([id_ for id_, _ in reworded.values()]):
        others = choices.c.scenario_id.in_(part) & (choices.c.person_id != own.id)
        call.db.execute(update(choices).where(others).values(unaccepted=True, recorded_by=own.id))


def _accept_repeated(call: Call, plan: Plan) -> None:
    """Marks as accepted the choices that an admin recorded and the operator has imported again."""
    unaccepted = (
        select(choices.c.id, people.c.folded, scenarios.c.ref)
        .select_from(choices.join(people).join(scenarios))
        .where(scenarios.c.team_id == call.team.id, choices.c.unaccepted)
    )
    rows = call.db.execute(unaccepted) if plan.repeated else ()
    for part in chunks([id_ for id_, who, ref in rows if (who, ref) in plan.repeated]):
        repeated = update(choices).where(choices.c.id.in_(part))
        call.db.execute(repeated.values(unaccepted=False, recorded_by=None))


def write(
    call: Call,
    plan: Plan,
    everyone: Mapping[str, Named],
    recorders: Mapping[tuple[str, str], int] | None = None,
) -> Change:
    """Writes the plan. With `recorders`, each choice is stored as accepted, under that recorder."""
    pending.apply_plan(call, plan, everyone)
    described = [
        {"team_id": call.team.id, "ref_digest": digest_of_ref(ref), **scenario._asdict()}
        for ref, scenario in plan.scenarios.items()
        if ref in plan.changed_scenarios
    ]
    upsert(call.db, scenarios, ["team_id", "ref_digest"], described)
    listed = select(scenarios.c.ref, scenarios.c.id)
    ids = {row.ref: row.id for row in _scenario_rows(call.db, listed, call.team.id, plan.scenarios)}

    answers = {(everyone[who].id, ids[ref]): answer for (who, ref), answer in plan.writes.items()}
    caller = call.caller.person and call.caller.person.id

    def origin(who: str, ref: str) -> dict[str, object]:
        if recorders:
            return {"recorded_by": recorders[who, ref], "unaccepted": False}
        return {"recorded_by": caller, "unaccepted": caller not in (None, everyone[who].id)}

    done = 0
    for part in chunks(plan.writes.items()):
        rows = [
            {"person_id": everyone[who].id, "scenario_id": ids[ref], "recorded_at": call.at}
            | answer._asdict()
            | origin(who, ref)
            for (who, ref), answer in part
        ]
        upsert(call.db, choices, ["scenario_id", "person_id"], rows)
        done += len(part)
        call.progress("Saving choices", done, len(answers))
    return Change(
        call.team.id,
        rationales={pair: answer.rationale for pair, answer in answers.items()},
        replaced=[(everyone[who].id, ids[ref]) for who, ref in plan.replaced],
        repeated=[(everyone[who].id, ids[ref]) for who, ref in plan.repeated],
        changed_scenario_ids={ids[ref] for ref in plan.changed_scenarios},
        earliest=plan.earliest,
    )


def remove(db: Connection, choice_id: int, scenario_id: int) -> None:
    """Deletes a choice, and its scenario if no other is left: a question can be personal too."""
    db.execute(delete(choices).where(choices.c.id == choice_id))
    answered = exists().where(choices.c.scenario_id == scenario_id)
    db.execute(delete(scenarios).where(scenarios.c.id == scenario_id, ~answered))


def recorder(person_id: ColumnElement[int]) -> ColumnElement[str]:
    """Selects the recorder's handle: NULL for the operator, and "(erased)" for an erased person."""
    handle = select(people.c.handle).where(people.c.id == person_id).correlate_except(people)
    return case((person_id.is_not(None), func.coalesce(handle.scalar_subquery(), "(erased)")))


def newest_first() -> Select[*tuple[Any, ...]]:
    """Selects choices, newest first, with the fields of the API's `Choice`."""
    return (
        select(
            choices.c.id,
            teams.c.handle.label("team"),
            scenarios.c.ref.label("scenario"),
            func.coalesce(scenarios.c.question, scenarios.c.ref).label("question"),
            *choices.c[Answer._fields],
            recorder(choices.c.recorded_by).label("recorded_by"),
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
        for part in chunks([digest_of_ref(ref) for ref in refs])
        for row in db.execute(in_team.where(scenarios.c.ref_digest.in_(part)))
    ]
