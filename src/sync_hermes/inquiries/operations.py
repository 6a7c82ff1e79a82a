import uuid
from collections.abc import Sequence

from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.directory import lock_tenant
from sync_hermes.access.permissions import enter_team
from sync_hermes.access.team_operations import list_teams
from sync_hermes.api import inquiries as api
from sync_hermes.api.fields import Page
from sync_hermes.api.ledger.models import State
from sync_hermes.api.rules import Role
from sync_hermes.core.errors import Conflict
from sync_hermes.decisions import captures
from sync_hermes.inquiries import following, listing
from sync_hermes.inquiries.record import Record
from sync_hermes.inquiries.store import Store, note_teams
from sync_hermes.inquiries.tables import inquiries
from sync_hermes.ledger import attempts
from sync_hermes.ledger.leases import end_lapsed
from sync_hermes.ledger.task import Act, Task

MAX_WAITING = 20  # A client that sends no task id leaves each question that it was asked behind.


def handlers(store: Store) -> list[Handler]:
    own = _Inquiries(store)
    return [
        handles(api.GET_REACH, own.get_reach),
        handles(api.OPEN_INQUIRY, own.open),
        handles(api.RESUME_INQUIRY, own.resume),
        handles(api.ADVANCE_INQUIRY, own.advance),
        handles(api.GET_INQUIRY, own.get),
        handles(api.LIST_INQUIRIES, own.list),
        handles(api.CANCEL_INQUIRY, own.cancel),
    ]


class _Inquiries:
    def __init__(self, store: Store) -> None:
        self._store = store

    def get_reach(self, call: Call, query: api.ReachQuery) -> api.CallerReach:
        assert call.caller.person
        teams = list_teams(call, Page(limit=1_000)).teams
        waiting = listing.waiting(call, query.context_id)[:1] if query.context_id else []
        return api.CallerReach(
            person=call.caller.person.handle,
            teams=[one.team for one in teams],
            runs_a_team=any(one.role and one.role.covers(Role.ADMIN) for one in teams),
            waiting=waiting[0] if waiting else None,
            pending=self._store.own(call, waiting[0]).content.pending if waiting else None,
        )

    def open(self, call: Call, new: api.NewInquiry) -> api.HeldInquiry:
        act = _act(call)
        task = Task(
            tenant_id=call.caller.tenant_id,
            team=None,  # Else the team would see it, and its workers could claim it.
            requester=act.by,
            title="An A2A inquiry",
            max_attempts=1,  # Nobody else could go on with it: the caller's key is not kept.
            requires_review=False,
            created_at=call.at,
            changed_at=call.at,
        )
        task.put(State.OPEN, "created", act, "", None)
        record = Record(str(uuid.uuid4()), new.context_id, task, call.at)
        record.take_up(new.said, act)
        held = self._step(call, record, new.step)
        if crowded_out := listing.waiting(call)[MAX_WAITING:]:
            self._drop(call, crowded_out)
        return held

    def resume(self, call: Call, reply: api.InquiryReply) -> api.HeldInquiry:
        record = self._store.own(call, reply.id, lock=True)
        if record.state is not api.InquiryState.INPUT_REQUIRED:
            raise Conflict(f"That task is {record.state}, and takes no reply. Ask without its id.")
        pending = record.content.pending
        record.take_up(reply.said, _act(call))
        self._store.save(call.db, record)
        return api.HeldInquiry(**dict(record.shown()), lease=record.task.lease, pending=pending)

    def advance(self, call: Call, progress: api.InquiryProgress) -> api.HeldInquiry:
        record = self._store.own(call, progress.id, lock=True)
        attempts.check_lease(record.task, _act(call), progress.lease)
        return self._step(call, record, progress.step)

    def get(self, call: Call, named: api.InquiryId) -> api.Inquiry:
        return following.with_progress(call.db, self._current(call, named.id))

    def list(self, call: Call, query: api.InquiryQuery) -> api.Inquiries:
        end_lapsed(call.db, call.caller.tenant_id, call.at)
        ids, total, next_ = listing.page(call, query)
        found = self._store.find(call.db, inquiries.c.id.in_(ids), lock=False)
        found.sort(key=lambda record: ids.index(record.id))
        shown = [following.with_progress(call.db, record) for record in found]
        return api.Inquiries(inquiries=shown, total=total, next=next_)

    def cancel(self, call: Call, named: api.InquiryId) -> api.Inquiry:
        lock_tenant(call)  # So that its capture cannot end between the look and the stop.
        record = self._current(call, named.id, lock=True)
        if record.state.has_ended:
            raise Conflict(f"That task is {record.state} already, and cannot be canceled.")
        stopped = following.stop(call, record) if record.capture_id else ""
        record.cancel(f"You canceled it. {stopped}".strip(), _act(call))
        self._store.save(call.db, record)
        return record.shown()

    def _current(self, call: Call, id_: str, *, lock: bool = False) -> Record:
        end_lapsed(call.db, call.caller.tenant_id, call.at)
        record = self._store.own(call, id_, lock=lock)
        if record.capture_id is None:
            return record
        following.settle(call.db, self._store, record.capture_id, call.at)
        return self._store.own(call, id_, lock=lock)

    def _step(self, call: Call, record: Record, step: api.Step) -> api.HeldInquiry:
        if step.team:
            enter_team(call, step.team, Role.ADMIN if step.capture else Role.MEMBER)
        if step.capture:
            captures.find(call, step.capture)
        record.advance(step, _act(call))
        self._store.save(call.db, record)
        if step.state != "working" or step.capture:
            note_teams(call, record)
        call.target.object_id = record.task.name
        shown = following.with_progress(call.db, record)
        return api.HeldInquiry(**dict(shown), lease=record.task.lease)

    def _drop(self, call: Call, ids: Sequence[str]) -> None:
        for record in self._store.find(call.db, inquiries.c.id.in_(ids), lock=True):
            if record.state is api.InquiryState.INPUT_REQUIRED:
                record.cancel(f"{MAX_WAITING} newer tasks wait for a reply.", Act(None, call.at))
                self._store.save(call.db, record)


def _act(call: Call) -> Act:
    return Act(call.caller.person, call.at)
