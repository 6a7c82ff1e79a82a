"""Loads the evidence that profiles are built from, leaving out withdrawn quotes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, Row, Select, func, select

from sync_hermes.core.language.embedder import DIMENSIONS, Vectors
from sync_hermes.core.sql import chunks
from sync_hermes.people.choices.store import IN_ORDER, made_before
from sync_hermes.people.choices.tables import choices, scenarios
from sync_hermes.people.editions.store import (
    IN_PUBLISHED_ORDER,
    IS_PUBLISHED,
    choice_ids_where,
    published,
)
from sync_hermes.people.signals.hypotheticals import Hypothetical
from sync_hermes.people.signals.labels import IS_CONFIRMED, labelled_choices, quotes_left
from sync_hermes.people.signals.models import Pick, Quote, Reason, ScenarioInfo, TeamHistory
from sync_hermes.people.signals.sentences import is_withdrawn
from sync_hermes.people.signals.tables import (
    disputes,
    interview_answers,
    reasons,
    scenario_readings,
    withdrawals,
)

STORED_FLOAT = np.dtype("<f2")

_REJECTIONS_TO_TAKE_BACK = 3

_Row = Row[*tuple[Any, ...]]


def vectors_in(stored: bytes) -> Vectors:
    return np.frombuffer(stored, STORED_FLOAT).reshape(-1, DIMENSIONS).astype(np.float32)


def team_history(db: Connection, team_id: int, before: int | None = None) -> TeamHistory:
    """Loads a team's scenarios, reasons and tallies of published votes.

    If `before` is a choice's id, the result depends only on the choices before that one.
    """
    in_team = scenarios.c.team_id == team_id
    scenario_infos = _scenario_infos(db, in_team)
    telling = [
        id_ for id_, scenario_info in scenario_infos.items() if any(scenario_info.stances.values())
    ]
    tallies: dict[int, Counter[str]] = defaultdict(Counter)
    counted = (
        select(published.scenario_id, published.choice, func.count())
        .where(made_before(before, IN_PUBLISHED_ORDER))
        .group_by(published.scenario_id, published.choice)
    )
    for part in chunks(telling):
        for scenario_id, choice, count in db.execute(
            counted.where(published.scenario_id.in_(part))
        ):
            tallies[scenario_id][choice] = count
    if before:
        # A written-in option is known only from the first time that someone chose it.
        earlier = select(choices.c.scenario_id, choices.c.choice).join(scenarios).distinct()
        taken = defaultdict(list)
        for id_, choice in db.execute(earlier.where(in_team, made_before(before))):
            taken[id_].append(choice)
        for id_, stated in db.execute(select(scenarios.c.id, scenarios.c.options).where(in_team)):
            if id_ in taken and id_ in scenario_infos:
                known = dict.fromkeys([*stated, *taken[id_]])
                stances = {option: scenario_infos[id_].stances.get(option, []) for option in known}
                scenario_infos[id_] = scenario_infos[id_]._replace(stances=stances)
    given = _reasons(db, in_team & made_before(before), scenario_infos)
    unpublished = choice_ids_where(db, team_id, ~IS_PUBLISHED) if given else ()
    return TeamHistory(scenario_infos, given, tallies, unpublished)


def team_reasons(db: Connection, team_id: int) -> list[Reason]:
    in_team = scenarios.c.team_id == team_id
    return _reasons(db, in_team, _scenario_infos(db, in_team))


def teams_chosen_in(db: Connection, person_ids: Collection[int]) -> set[int]:
    """The teams in which any of these people has a choice."""
    listed = select(scenarios.c.team_id).join_from(choices, scenarios).distinct()
    return {
        team_id
        for part in chunks(person_ids)
        for team_id in db.scalars(listed.where(choices.c.person_id.in_(part)))
    }


def picks_of(
    db: Connection,
    person_ids: Collection[int],
    scenario_infos: Mapping[int, ScenarioInfo],
    before: int | None = None,
) -> dict[int, list[Pick]]:
    """Each person's choices in the given scenarios, oldest first."""
    picks: dict[int, list[Pick]] = {person_id: [] for person_id in person_ids}
    listed = (
        select(*choices.c["person_id", "scenario_id", "choice", "id", "decided_at", "dated"])
        .where(made_before(before))
        .order_by(choices.c.person_id, *IN_ORDER)
    )
    for part in chunks(person_ids):
        rows = db.execute(listed.where(choices.c.person_id.in_(part))).all()
        for person_id, scenario_id, *made in rows:
            if scenario_info := scenario_infos.get(scenario_id):
                picks[person_id].append(Pick(scenario_info, *made))
    return picks


def hypotheticals_of(db: Connection, person_ids: Collection[int]) -> dict[int, list[Hypothetical]]:
    """Each person's interview answers, oldest first, without skipped dilemmas."""
    answers: dict[int, list[Hypothetical]] = {person_id: [] for person_id in person_ids}
    given = interview_answers.c
    listed = (
        select(given.person_id, *given[Hypothetical._fields])
        .where(given.person_id.in_(person_ids), given.taken.is_not(None))
        .order_by(given.answered_at, given.dilemma)
    )
    rows = db.execute(listed).all()
    withdrawn = withdrawn_by(db, {row.person_id for row in rows})
    for person_id, *fields in rows:
        answer = Hypothetical(*fields)
        quotes = {
            signal: Quote(quote, strength)
            for signal, (quote, strength) in answer.quotes.items()
            if not is_withdrawn(quote, None, withdrawn[person_id])
        }
        answers[person_id].append(answer._replace(quotes=quotes))
    return answers


def disputed_signals(db: Connection, person_ids: Collection[int]) -> dict[int, set[str]]:
    """For each of these people, the names of the signals that they dispute."""
    disputed: dict[int, set[str]] = {person_id: set() for person_id in person_ids}
    listed = select(disputes.c.person_id, disputes.c.signal)
    for part in chunks(person_ids):
        for person_id, signal in db.execute(listed.where(disputes.c.person_id.in_(part))):
            disputed[person_id].add(signal)
    return disputed


def reasons_of(db: Connection, person_id: int) -> list[Reason]:
    theirs = choices.c.person_id == person_id
    reasoned = select(choices.c.scenario_id).where(theirs, choices.c.rationale != "")
    return _reasons(db, theirs, _scenario_infos(db, scenario_readings.c.scenario_id.in_(reasoned)))


def people_with_reasons(db: Connection, team_id: int) -> set[int]:
    givers = select(reasons.c.person_id).join(scenarios, scenarios.c.id == reasons.c.scenario_id)
    labelled = labelled_choices().with_only_columns(choices.c.person_id).where(IS_CONFIRMED)
    in_team = scenarios.c.team_id == team_id
    return set(db.scalars(givers.where(in_team).union(labelled.where(in_team))))


def people_who_answered(db: Connection, scenario_ids: Collection[int]) -> set[int]:
    answerers = select(choices.c.person_id).distinct()
    return {
        person_id
        for part in chunks(scenario_ids)
        for person_id in db.scalars(answerers.where(choices.c.scenario_id.in_(part)))
    }


def withdrawn_by(db: Connection, person_ids: Collection[int]) -> dict[int, list[tuple[int, str]]]:
    withdrawn = defaultdict(list)
    listed = select(*withdrawals.c["person_id", "scenario_id", "quote"])
    for part in chunks(person_ids):
        for row in db.execute(listed.where(withdrawals.c.person_id.in_(part))):
            withdrawn[row.person_id].append((row.scenario_id, row.quote))
    return withdrawn


def _scenario_infos(db: Connection, where: ColumnElement[bool]) -> dict[int, ScenarioInfo]:
    listed: Select[*tuple[Any, ...]] = select(
        *scenarios.c["id", "team_id", "ref"],
        func.coalesce(scenarios.c.question, scenarios.c.ref),
        func.coalesce(scenarios.c.category, scenario_readings.c.category),
        scenario_readings.c.stances,
    ).join_from(scenarios, scenario_readings)
    return {row.id: ScenarioInfo(*row) for row in db.execute(listed.where(where))}


def _reasons(
    db: Connection, where: ColumnElement[bool], scenario_infos: dict[int, ScenarioInfo]
) -> list[Reason]:
    listed = (
        select(
            *reasons.c["person_id", "scenario_id", "signal", "quote", "strength"],
            *choices.c["choice", "id", "decided_at", "dated"],
            reasons.c.rejected,
        )
        .select_from(reasons.join(choices).join(scenarios))
        .where(where)
        .order_by(*IN_ORDER, reasons.c.signal)
    )
    rows = db.execute(listed).all()
    labelled = db.execute(labelled_choices().where(where, IS_CONFIRMED)).all()
    withdrawn = withdrawn_by(db, {row.person_id for row in (*rows, *labelled)})
    read = [
        row
        for row in rows
        if row.scenario_id in scenario_infos
        if not is_withdrawn(row.quote, row.scenario_id, withdrawn[row.person_id])
    ]
    found: dict[int, Reason] = {}
    for row in _still_held(read):
        scenario_info = scenario_infos[row.scenario_id]
        blank = Reason(
            row.person_id, scenario_info, row.choice, {}, row.id, row.decided_at, row.dated
        )
        found.setdefault(row.id, blank).quotes[row.signal] = Quote(row.quote, row.strength)
    if not labelled:
        return list(found.values())
    for row in labelled:  # Confirmed labels replace all that the built-in model found in a choice.
        found.pop(row.choice_id, None)
        quotes = quotes_left(row.confirmed, row, withdrawn[row.person_id])
        if quotes and row.scenario_id in scenario_infos:
            scenario_info = scenario_infos[row.scenario_id]
            found[row.choice_id] = Reason(
                row.person_id,
                scenario_info,
                row.choice,
                quotes,
                row.choice_id,
                row.decided_at,
                row.dated,
            )
    return sorted(found.values(), key=lambda one: (one.decided_at, one.choice_id))


def _still_held(rows: Sequence[_Row]) -> list[_Row]:
    """Filters rows, given oldest first, to the reasons that their person still holds.

    Rejecting a signal three times in a row cancels all earlier reasons for it. Fewer do not.
    """
    running = Counter[tuple[int, str]]()
    held = []
    for row in reversed(rows):
        key = row.person_id, row.signal
        if row.rejected:
            running[key] += 1
        elif running[key] < _REJECTIONS_TO_TAKE_BACK:
            running[key] = 0
            held.append(row)
    return held[::-1]
