"""A2A tasks in the database. Lock the ledger task before changing one."""

from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, CompoundSelect, Connection, delete, exists, select, union

from sync_hermes.access import membership
from sync_hermes.access.call import Call
from sync_hermes.access.tables import grants
from sync_hermes.api.ledger.models import State
from sync_hermes.core.encryption import Cipher
from sync_hermes.core.errors import NotFound
from sync_hermes.core.named import Named
from sync_hermes.core.sql import insert_missing, upsert
from sync_hermes.teams.a2a_tasks.record import KEPT, Content, Record
from sync_hermes.teams.a2a_tasks.tables import inquiries, inquiry_teams
from sync_hermes.work.ledger import store as ledger
from sync_hermes.work.ledger.tables import tasks


def visible_to(call: Call, person: Named) -> ColumnElement[bool]:
    """Matches the person's own tasks, except any that may hold data of a team they have lost."""
    is_lost = inquiry_teams.c.team_id.not_in(_accessible_teams(call, person))
    holds_a_lost_team = exists().where(inquiry_teams.c.inquiry_id == inquiries.c.id, is_lost)
    return (inquiries.c.person_id == person.id) & ~holds_a_lost_team


def record_teams(call: Call, record: Record) -> None:
    """Records the teams whose data the task may hold: the call's, or else all of the caller's."""
    assert call.caller.person
    team = call.target.team
    ids = [team.id] if team else call.db.scalars(_accessible_teams(call, call.caller.person)).all()
    insert_missing(
        call.db, inquiry_teams, [{"inquiry_id": record.id, "team_id": id_} for id_ in ids]
    )


def drop_answers_to(call: Call) -> None:
    """Deletes the person's ended tasks when they withdraw text, which an answer may paraphrase."""
    _drop_ended(call.db, inquiries.c.person_id == call.person.id)


def drop_answers_about(db: Connection, team_ids: Collection[int]) -> None:
    about = select(inquiry_teams.c.inquiry_id).where(inquiry_teams.c.team_id.in_(team_ids))
    _drop_ended(db, inquiries.c.id.in_(about))


def _drop_ended(db: Connection, which: ColumnElement[bool]) -> None:
    has_ended = tasks.c.state.in_([state for state in State if state.is_finished])
    ended = exists().where(tasks.c.id == inquiries.c.task_id, has_ended)
    db.execute(delete(inquiries).where(which, ended))


def _accessible_teams(call: Call, person: Named) -> CompoundSelect[int]:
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
        """Reads the ledger tasks first, so a newer state is never paired with older content."""
        ids: Sequence[int] = db.scalars(select(inquiries.c.task_id).where(where)).all()
        if not ids:
            return []
        by_id = {one.id: one for one in (ledger.lock if lock else ledger.by_ids)(db, ids)}
        rows = db.execute(select(inquiries).where(where, inquiries.c.task_id.in_(by_id)))
        return [
            Record(
                row.id,
                row.context_id,
                by_id[row.task_id],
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
