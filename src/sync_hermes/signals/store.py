"""Loads the evidence that profiles are built from. A withdrawn quote never leaves here."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, Select, func, select

from sync_hermes.choices.store import IN_ORDER, made_before
from sync_hermes.choices.tables import choices, scenarios
from sync_hermes.core.sql import chunks
from sync_hermes.language.embedder import DIMENSIONS, Vectors
from sync_hermes.signals.history import Pick, Placed, Quote, Reason, Setting, TeamHistory
from sync_hermes.signals.hypotheticals import Hypothetical
from sync_hermes.signals.sentences import same_passage
from sync_hermes.signals.tables import (
    disputes,
    interview_answers,
    reasons,
    scenario_readings,
    withdrawals,
)

STORED_FLOAT = np.dtype("<f2")


def vectors_in(stored: bytes) -> Vectors:
    return np.frombuffer(stored, STORED_FLOAT).reshape(-1, DIMENSIONS).astype(np.float32)


def team_history(db: Connection, team_id: int, before: int | None = None) -> TeamHistory:
    """With the id of a choice, as it stood before that: no later choice leaves a trace."""
    in_team = scenarios.c.team_id == team_id
    settings = _settings(db, in_team)
    telling = [id_ for id_, setting in settings.items() if any(setting.stances.values())]
    tallies: dict[int, Counter[str]] = defaultdict(Counter)
    counted = (
        select(choices.c.scenario_id, choices.c.choice, func.count())
        .where(made_before(before))
        .group_by(choices.c.scenario_id, choices.c.choice)
    )
    for part in chunks(telling):
        for scenario_id, choice, count in db.execute(
            counted.where(choices.c.scenario_id.in_(part))
        ):
            tallies[scenario_id][choice] = count
    if before:
        # An option that was not stated is known only from the first choice of it.
        for id_, stated in db.execute(select(scenarios.c.id, scenarios.c.options).where(in_team)):
            if id_ in tallies:
                known = dict.fromkeys([*stated, *tallies[id_]])
                stances = {option: settings[id_].stances.get(option, []) for option in known}
                settings[id_] = settings[id_]._replace(stances=stances)
    return TeamHistory(settings, _reasons(db, in_team & made_before(before), settings), tallies)


def team_reasons(db: Connection, team_id: int) -> list[Reason]:
    in_team = scenarios.c.team_id == team_id
    return _reasons(db, in_team, _settings(db, in_team))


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
    settings: Mapping[int, Setting],
    before: int | None = None,
) -> dict[int, list[Pick]]:
    """Each person's choices in those settings, in history order."""
    picks: dict[int, list[Pick]] = {person_id: [] for person_id in person_ids}
    listed = (
        select(*choices.c["person_id", "scenario_id", "choice", "id", "decided_at", "dated"])
        .where(made_before(before))
        .order_by(choices.c.person_id, *IN_ORDER)
    )
    for part in chunks(person_ids):
        rows = db.execute(listed.where(choices.c.person_id.in_(part))).all()
        for person_id, scenario_id, *made in rows:
            if setting := settings.get(scenario_id):
                picks[person_id].append(Pick(setting, *made))
    return picks


def hypotheticals_of(db: Connection, person_ids: Collection[int]) -> dict[int, list[Hypothetical]]:
    """Each person's answers in the interview, oldest first, less those skipped."""
    answers: dict[int, list[Hypothetical]] = {person_id: [] for person_id in person_ids}
    given = interview_answers.c
    listed = (
        select(given.person_id, *given[Hypothetical._fields])
        .where(given.person_id.in_(person_ids), given.taken.is_not(None))
        .order_by(given.answered_at, given.dilemma)
    )
    rows = db.execute(listed).all()
    withdrawn = _withdrawn(db, {row.person_id for row in rows})
    for person_id, *fields in rows:
        answer = Hypothetical(*fields)
        quotes = {
            signal: Quote(quote, strength)
            for signal, (quote, strength) in answer.quotes.items()
            if not any(same_passage(quote, t, in_one_text=False) for _, t in withdrawn[person_id])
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
        select(
            *reasons.c["person_id", "scenario_id", "signal", "quote", "strength"],
            *choices.c["choice", "id", "decided_at", "dated"],
        )
        .select_from(reasons.join(choices).join(scenarios))
        .where(where)
        .order_by(*IN_ORDER, reasons.c.signal)
    )
    rows = db.execute(listed).all()
    withdrawn = _withdrawn(db, {row.person_id for row in rows})
    found: dict[int, Reason] = {}
    for person_id, scenario_id, signal, quote, strength, choice, choice_id, *when in rows:
        # By its words and not its signal or span, which other weights may read differently.
        is_withdrawn = any(
            same_passage(quote, text, in_one_text=scenario_id == said_in)
            for said_in, text in withdrawn[person_id]
        )
        if scenario_id in settings and not is_withdrawn:
            blank = Reason(person_id, settings[scenario_id], choice, {}, choice_id, *when)
            found.setdefault(choice_id, blank).quotes[signal] = Quote(quote, strength)
    return list(found.values())


def _withdrawn(db: Connection, person_ids: Collection[int]) -> dict[int, list[tuple[int, str]]]:
    withdrawn = defaultdict(list)
    listed = select(*withdrawals.c["person_id", "scenario_id", "quote"])
    for part in chunks(person_ids):
        for row in db.execute(listed.where(withdrawals.c.person_id.in_(part))):
            withdrawn[row.person_id].append((row.scenario_id, row.quote))
    return withdrawn
