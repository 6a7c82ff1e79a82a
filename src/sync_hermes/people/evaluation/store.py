"""Snapshots in the database, and the choices that lack one."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, Row, Select, exists, func, select

from sync_hermes.api.evaluation import OWN_MODEL
from sync_hermes.core.sql import chunks, insert_missing
from sync_hermes.people.choices.store import IN_ORDER, made_before
from sync_hermes.people.choices.tables import choices, scenarios
from sync_hermes.people.evaluation.models import Snapshot
from sync_hermes.people.evaluation.own_model import WIDTH
from sync_hermes.people.evaluation.staleness import is_unpruned
from sync_hermes.people.evaluation.tables import snapshots
from sync_hermes.people.signals.store import STORED_FLOAT


def unpredicted(team_id: int, predictor: str, before: datetime) -> Select[*tuple[Any, ...]]:
    """Selects the choices without a snapshot, oldest first."""
    return (
        select(*choices.c["id", "person_id", "scenario_id"])
        .join_from(choices, scenarios)
        .where(scenarios.c.team_id == team_id, choices.c.decided_at < before)
        .where(is_unpruned(team_id))
        .where(~exists().where(snapshots.c.choice_id == choices.c.id, _by(predictor)))
        .order_by(*IN_ORDER)
    )


def count_unpruned(db: Connection, team_id: int) -> int:
    counted = select(func.count()).join_from(choices, scenarios).where(is_unpruned(team_id))
    return db.execute(counted.where(scenarios.c.team_id == team_id)).scalar_one()


def position_of(db: Connection, team_id: int, choice_id: int) -> int:
    earlier = select(func.count()).join_from(choices, scenarios).where(made_before(choice_id))
    return db.execute(earlier.where(scenarios.c.team_id == team_id)).scalar_one()


def load(db: Connection, choice_ids: Collection[int]) -> dict[int, Snapshot]:
    """Loads the built-in model's snapshots, by choice id."""
    listed = select(*snapshots.c[Snapshot._fields]).where(_by(OWN_MODEL))
    return {
        row.choice_id: _snapshot(row)
        for part in chunks(choice_ids)
        for row in db.execute(listed.where(snapshots.c.choice_id.in_(part)))
    }


def with_context(db: Connection, team_id: int, person_ids: Collection[int]) -> set[int]:
    """Returns the ids of these people's choices that the built-in model predicted with context."""
    listed = select(snapshots.c.choice_id).filter_by(team_id=team_id, predictor=OWN_MODEL)
    theirs = snapshots.c.person_id.in_(person_ids) & snapshots.c.context_id.is_not(None)
    return set(db.scalars(listed.where(theirs)))


def save(
    db: Connection, team_id: int, predictor: str, made: Sequence[Snapshot], before: datetime
) -> int:
    """Saves the snapshots whose choice still exists and predates `before`. Returns their number."""
    by_choice = {snapshot.choice_id: snapshot for snapshot in made}
    standing = select(*choices.c["id", "scenario_id", "decided_at"]).where(
        choices.c.id.in_(by_choice), choices.c.decided_at < before, is_unpruned(team_id)
    )
    rows = [
        {
            **by_choice[id_]._asdict(),
            "clues": by_choice[id_].clues.astype(STORED_FLOAT).tobytes(),
            "predictor": predictor,
            "team_id": team_id,
            "scenario_id": scenario_id,
            "decided_at": decided_at,
        }
        for id_, scenario_id, decided_at in db.execute(standing).all()
    ]
    insert_missing(db, snapshots, rows)
    return len(rows)


def _by(predictor: str) -> ColumnElement[bool]:
    return snapshots.c.predictor == predictor


def _snapshot(row: Row[*tuple[Any, ...]]) -> Snapshot:
    clues = np.frombuffer(row.clues, STORED_FLOAT).reshape(-1, WIDTH)
    return Snapshot(*row)._replace(clues=clues)
