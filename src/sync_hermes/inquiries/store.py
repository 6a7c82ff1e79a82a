"""Inquiries in the database. An inquiry changes only under the lock of its task."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, CompoundSelect, Connection, exists, select, union

from sync_hermes.access import membership
from sync_hermes.access.call import Call
from sync_hermes.access.tables import grants
from sync_hermes.core.encryption import Cipher
from sync_hermes.core.errors import NotFound
from sync_hermes.core.named import Named
from sync_hermes.core.sql import insert_missing, upsert
from sync_hermes.inquiries.record import KEPT, Content, Record
from sync_hermes.inquiries.tables import inquiries, inquiry_teams
from sync_hermes.ledger import store as ledger


def visible_to(call: Call, person: Named) -> ColumnElement[bool]:
    """Their own. One goes out of sight when they lose a team whose data it may hold."""
    is_lost = inquiry_teams.c.team_id.not_in(_in_reach(call, person))
    holds_a_lost_team = exists().where(inquiry_teams.c.inquiry_id == inquiries.c.id, is_lost)
    return (inquiries.c.person_id == person.id) & ~holds_a_lost_team


def note_teams(call: Call, record: Record) -> None:
    """The call's team. Without one, all of the caller's, since any may have been read."""
    assert call.caller.person
    team = call.target.team
    ids = [team.id] if team else call.db.scalars(_in_reach(call, call.caller.person)).all()
    insert_missing(
        call.db, inquiry_teams, [{"inquiry_id": record.id, "team_id": id_} for id_ in ids]
    )


def _in_reach(call: Call, person: Named) -> CompoundSelect[int]:
    granted = select(grants.c.team_id).filter_by(person_id=person.id)
    in_force = granted.where(membership.grant_in_force(call, grants.c.team_id))
    return union(membership.teams_of(person), in_force)


class Store:
    def __init__(self, cipher: Cipher) -> None:
        self._cipher = cipher

    def own(self, call: Call, id_: str, *, lock: bool = False) -> Record:
        assert call.caller.person
        theirs = (inquiries.c.id == id_) & visible_to(call, call.caller.person)
        found = self.find(call.db, theirs, lock=lock)
        if not found:
            raise NotFound(f"You have no task of that id. A task is kept for {KEPT.days} days.")
        call.target.object_id = found[0].task.name
        return found[0]

    def find(self, db: Connection, where: ColumnElement[bool], *, lock: bool) -> list[Record]:
        """The tasks are read first: a task that has moved on never meets older words."""
        ids: Sequence[int] = db.scalars(select(inquiries.c.task_id).where(where)).all()
        if not ids:
            return []
        tasks = {one.id: one for one in (ledger.lock if lock else ledger.by_ids)(db, ids)}
        rows = db.execute(select(inquiries).where(where, inquiries.c.task_id.in_(tasks)))
        return [
            Record(
                row.id,
                row.context_id,
                tasks[row.task_id],
                row.expires_at,
                row.capture_id,
                Content.model_validate_json(self._cipher.decrypt(row.encrypted_content)),
            )
            for row in rows
        ]

    def save(self, db: Connection, record: Record) -> None:
        task = record.task
        assert task.requester
        if task.id:
            ledger.save(db, task)
        else:
            ledger.insert(db, task)
        row = {
            "id": record.id,
            "person_id": task.requester.id,
            "task_id": task.id,
            "context_id": record.context_id,
            "capture_id": record.capture_id,
            "encrypted_content": self._cipher.encrypt(record.content.model_dump_json()),
            "expires_at": record.expires_at,
        }
        upsert(db, inquiries, ["id"], [row])
