"""Loads the evidence that profiles are built from."""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, Select, func, select

from sync_hermes.choices.tables import choices, scenarios
from sync_hermes.core.sql import chunks
from sync_hermes.signals.history import Placed, Quote, Reason, Setting, TeamHistory
from sync_hermes.signals.tables import reasons, scenario_readings

STORED_FLOAT = np.dtype("<f2")


def team_history(db: Connection, team_id: int) -> TeamHistory:
    in_team = scenarios.c.team_id == team_id
    settings = _settings(db, in_team)
    telling = [id_ for id_, setting in settings.items() if any(setting.stances.values())]
    tallies: dict[int, Counter[str]] = defaultdict(Counter)
    counted = select(choices.c.scenario_id, choices.c.choice, func.count()).group_by(
        choices.c.scenario_id, choices.c.choice
    )
    for part in chunks(telling):
        for scenario_id, choice, count in db.execute(
            counted.where(choices.c.scenario_id.in_(part))
        ):
            tallies[scenario_id][choice] = count
    return TeamHistory(settings, _reasons(db, in_team, settings), tallies)


def picks_of(db: Connection, person_ids: Collection[int]) -> dict[int, list[tuple[int, int, str]]]:
    """For each person, the team, scenario and option of every choice."""
    picks: dict[int, list[tuple[int, int, str]]] = {person_id: [] for person_id in person_ids}
    listed = (
        select(choices.c.person_id, scenarios.c.team_id, scenarios.c.id, choices.c.choice)
        .join_from(choices, scenarios)
        .order_by(choices.c.id)
    )
    for part in chunks(person_ids):
        for person_id, team_id, scenario_id, choice in db.execute(
            listed.where(choices.c.person_id.in_(part))
        ):
            picks[person_id].append((team_id, scenario_id, choice))
    return picks


def reasons_of(db: Connection, person_id: int) -> tuple[list[Reason], dict[int, Placed]]:
    theirs = reasons.c.person_id == person_id
    reasoned = scenario_readings.c.scenario_id.in_(select(reasons.c.scenario_id).where(theirs))
    placed = {
        row.scenario_id: Placed(
            row.category, np.frombuffer(row.vector, STORED_FLOAT).astype(np.float32)
        )
        for row in db.execute(select(scenario_readings).where(reasoned))
    }
    settings = _settings(db, reasoned)
    # A read holds no lock, so a choice may have come or gone between these statements.
    settings = {id_: setting for id_, setting in settings.items() if id_ in placed}
    return _reasons(db, theirs, settings), placed


def people_with_reasons(db: Connection, team_id: int) -> set[int]:
    givers = select(reasons.c.person_id).join(scenarios, scenarios.c.id == reasons.c.scenario_id)
    return set(db.scalars(givers.where(scenarios.c.team_id == team_id).distinct()))


def people_who_answered(db: Connection, scenario_ids: Collection[int]) -> set[int]:
    answerers = select(choices.c.person_id).distinct()
    return {
        person_id
        for part in chunks(scenario_ids)
        for person_id in db.scalars(answerers.where(choices.c.scenario_id.in_(part)))
    }


def _settings(db: Connection, where: ColumnElement[bool]) -> dict[int, Setting]:
    listed: Select[*tuple[Any, ...]] = select(
        *scenarios.c["id", "team_id", "ref"],
        func.coalesce(scenarios.c.question, scenarios.c.ref),
        func.coalesce(scenarios.c.category, scenario_readings.c.category),
        scenario_readings.c.stances,
    ).join_from(scenarios, scenario_readings)
    return {row.id: Setting(*row) for row in db.execute(listed.where(where))}


def _reasons(
    db: Connection, where: ColumnElement[bool], settings: dict[int, Setting]
) -> list[Reason]:
    listed = (
        select(reasons, choices.c.choice)
        .select_from(reasons.join(choices).join(scenarios))
        .where(where)
        .order_by(choices.c.id, reasons.c.signal)
    )
    found: dict[tuple[int, int], Reason] = {}
    for row in db.execute(listed):
        if setting := settings.get(row.scenario_id):
            blank = Reason(row.person_id, setting, row.choice, {})
            reason = found.setdefault((row.person_id, row.scenario_id), blank)
            reason.quotes[row.signal] = Quote(row.quote, row.strength)
    return list(found.values())
