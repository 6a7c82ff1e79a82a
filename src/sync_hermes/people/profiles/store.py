"""Stores each profile as ready-to-send JSON, so that a read computes nothing."""

import hashlib
from collections.abc import Collection, Mapping
from typing import NamedTuple

from sqlalchemy import Connection, select

from sync_hermes.api.profiles import StoredProfile
from sync_hermes.core.sql import marks, run_on_driver, upsert
from sync_hermes.people.profiles.tables import profiles


class Written(NamedTuple):
    revision: str
    body: bytes

    @classmethod
    def of(cls, profile: StoredProfile) -> "Written":
        body = profile.model_dump_json().encode()
        return cls(hashlib.sha256(body).hexdigest()[:16], body)


def load(db: Connection, person_ids: Collection[int]) -> dict[int, Written]:
    listed = "SELECT person_id, revision, body FROM profiles WHERE person_id IN "
    rows = run_on_driver(db, listed + marks(1, len(person_ids)), list(person_ids))
    return {person_id: Written(revision, body) for person_id, revision, body in rows}


def save(db: Connection, built: Mapping[int, StoredProfile]) -> None:
    stored = select(profiles.c.person_id, profiles.c.revision)
    current = {tuple(row) for row in db.execute(stored.where(profiles.c.person_id.in_(built)))}
    written = {person_id: Written.of(profile) for person_id, profile in built.items()}
    changed = [
        {"person_id": person_id, **profile._asdict()}
        for person_id, profile in written.items()
        if (person_id, profile.revision) not in current
    ]
    upsert(db, profiles, ["person_id"], changed)
