"""The decision log in the database."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, delete, func, insert, select, update

from sync_hermes.access.call import Call
from sync_hermes.access.tables import people
from sync_hermes.api import decisions as api
from sync_hermes.core.errors import NotFound
from sync_hermes.core.language.embedder import Embedder
from sync_hermes.core.sql import chunks
from sync_hermes.core.text import fold
from sync_hermes.people.signals.store import STORED_FLOAT
from sync_hermes.teams.decisions.speakers import Speakers
from sync_hermes.teams.decisions.tables import (
    decision_log,
    decision_outcomes,
    decision_participants,
    decision_revisions,
    meetings,
)

_SHOWN = [
    column for column in decision_log.c if column.name not in ("vector", "team_id", "meeting_id")
]


def reread_decisions(db: Connection, embedder: Embedder) -> None:
    """Recomputes embeddings after an upgrade, in batches. Skips a decision edited meanwhile."""
    for part in chunks(db.execute(select(*decision_log.c["id", "text", "rationale"])).all(), 200):
        vectors = [embedding_of(embedder, row.text, row.rationale) for row in part]
        for row, vector in zip(part, vectors, strict=True):
            db.execute(update(decision_log).filter_by(**row._asdict()).values(vector=vector))
        db.commit()


def embedding_of(embedder: Embedder, text: str, rationale: str | None) -> bytes:
    return embedder.embed([f"{text} {rationale or ''}"]).astype(STORED_FLOAT).tobytes()


def add(call: Call, details: api.Details, speakers: Speakers, **fields: Any) -> int:
    row = {
        "team_id": call.team.id,
        "rationale": details.rationale or "",
        "alternatives": details.alternatives or (),
        "due_on": details.due_on,
        "category": details.category,
        "lines": (),
        **fields,
    }
    id_: int = call.db.execute(insert(decision_log).returning(decision_log.c.id), row).scalar_one()
    set_parts(call, id_, details.parts(), speakers)
    return id_


def set_parts(
    call: Call, id_: int, parts: Mapping[api.Part, Sequence[str]], speakers: Speakers
) -> None:
    theirs = delete(decision_participants).filter_by(decision_id=id_)
    call.db.execute(theirs.where(decision_participants.c.part.in_(parts)))
    rows = {
        (part, fold(name)): {
            "decision_id": id_,
            "part": part,
            "folded": fold(name),
            "name": name,
            "person_id": (person := speakers.person(name)) and person.id,
        }
        for part, names in parts.items()
        for name in names
    }
    if rows:
        call.db.execute(insert(decision_participants), list(rows.values()))


def load(db: Connection, ids: Sequence[int]) -> list[api.Decision]:
    """Returns the decisions in the order of `ids`."""
    listed = select(
        *_SHOWN,
        decision_log.c.meeting_id.label("meeting"),
        func.coalesce(meetings.c.title, "entered").label("source"),
    ).outerjoin_from(decision_log, meetings)
    found = {}
    for part in chunks(ids):
        participants, tags = _participants(db, part), _tags(db, part)
        for row in db.execute(listed.where(decision_log.c.id.in_(part))).mappings():
            theirs = participants[row["id"]]
            owners = (one.person or one.name for one in theirs if one.part is api.Part.OWNER)
            found[row["id"]] = api.Decision(
                **row,
                owner=next(owners, None),
                participants=theirs,
                outcome=next(reversed(tags[row["id"]]), None),
            )
    return [found[id_] for id_ in ids if id_ in found]


def in_full(call: Call, id_: int) -> api.DecisionInFull:
    """Returns a decision of the call's team, with its outcomes and revisions."""
    if not call.db.scalar(select(decision_log.c.id).filter_by(id=id_, team_id=call.team.id)):
        raise NotFound(
            f"{call.team.handle} has no decision {id_}. `sync-hermes decision list` shows the ids."
        )
    [decision] = load(call.db, [id_])
    revisions = (
        select(*decision_revisions.c["at", "before"], people.c.handle.label("by"))
        .outerjoin_from(decision_revisions, people)
        .where(decision_revisions.c.decision_id == id_)
        .order_by(decision_revisions.c.id)
    )
    return api.DecisionInFull(
        **dict(decision),
        outcomes=_tags(call.db, [id_])[id_],
        revisions=[api.Revision(**row) for row in call.db.execute(revisions).mappings()],
    )


def _participants(db: Connection, ids: list[int]) -> dict[int, list[api.Participant]]:
    listed = (
        select(*decision_participants.c["decision_id", "name", "part"], people.c.handle)
        .outerjoin_from(decision_participants, people)
        .where(decision_participants.c.decision_id.in_(ids))
        .order_by(decision_participants.c.part, decision_participants.c.folded)
    )
    found = defaultdict(list)
    for row in db.execute(listed):
        found[row.decision_id].append(
            api.Participant(name=row.name, person=row.handle, part=row.part)
        )
    return found


def _tags(db: Connection, ids: list[int]) -> dict[int, list[api.Tag]]:
    listed = (
        select(*decision_outcomes.c["decision_id", "outcome", "note", "at"], people.c.handle)
        .outerjoin_from(decision_outcomes, people)
        .where(decision_outcomes.c.decision_id.in_(ids))
        .order_by(decision_outcomes.c.id)
    )
    found = defaultdict(list)
    for row in db.execute(listed):
        found[row.decision_id].append(
            api.Tag(outcome=row.outcome, note=row.note, at=row.at, by=row.handle)
        )
    return found
