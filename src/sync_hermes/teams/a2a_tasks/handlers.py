import uuid
from collections.abc import Sequence

from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.directory import lock_tenant
from sync_hermes.access.permissions import authorize_team
from sync_hermes.access.team_handlers import list_teams
from sync_hermes.api import a2a_tasks as api
from sync_hermes.api.access_rules import Role
from sync_hermes.api.fields import Page
from sync_hermes.api.ledger.models import State
from sync_hermes.core.errors import Conflict
from sync_hermes.teams.a2a_tasks import capture_tasks, listing
from sync_hermes.teams.a2a_tasks.record import Record
from sync_hermes.teams.a2a_tasks.store import Store, record_teams
from sync_hermes.teams.a2a_tasks.tables import inquiries
from sync_hermes.teams.decisions import captures
from sync_hermes.work.ledger import attempts
from sync_hermes.work.ledger.leases import end_lapsed
from sync_hermes.work.ledger.task import Act, Task

MAX_WAITING = 20  # A client that never replies by task id would pile up unanswered tasks.


def handlers(store: Store) -> list[Handler]:
    own = _A2aTasks(store)
    return [
        handles(api.GET_REACH, own.get_reach),
        handles(api.OPEN_INQUIRY, own.open),
        handles(api.RESUME_INQUIRY, own.resume),
        handles(api.ADVANCE_INQUIRY, own.advance),
        handles(api.GET_INQUIRY, own.get),
        handles(api.LIST_INQUIRIES, own.list),
        handles(api.CANCEL_INQUIRY, own.cancel),
    ]


class _A2aTasks:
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
            # With a team, its members would see the task and its workers could claim it.
            team=None,
            requester=act.by,
            title="An A2A inquiry",
            max_attempts=1,  # A retry is impossible, since the caller's key is not stored.
            requires_review=False,
            created_at=call.at,
            changed_at=call.at,
        )
        task.put(State.OPEN, "created", act, "", None)
        record = Record(str(uuid.uuid4()), new.context_id, task, call.at)
        record.receive(new.said, act)
        held = self._step(call, record, new.step)
        if excess := listing.waiting(call)[MAX_WAITING:]:
            self._drop(call, excess)
        return held

    def resume(self, call: Call, reply: api.InquiryReply) -> api.HeldInquiry:
        record = self._store.own(call, reply.id, lock=True)
        if record.state is not api.InquiryState.INPUT_REQUIRED:
            raise Conflict(f"That task is {record.state}, and takes no reply. Ask without its id.")
        pending = record.content.pending
        record.receive(reply.said, _act(call))
        self._store.save(call.db, record)
        return api.HeldInquiry(**dict(record.shown()), lease=record.task.lease, pending=pending)

    def advance(self, call: Call, progress: api.InquiryProgress) -> api.HeldInquiry:
        record = self._store.own(call, progress.id, lock=True)
        attempts.check_lease(record.task, _act(call), progress.lease)
        return self._step(call, record, progress.step)

    def get(self, call: Call, named: api.InquiryId) -> api.Inquiry:
        return capture_tasks.with_progress(call.db, self._current(call, named.id))

    def list(self, call: Call, query: api.InquiryQuery) -> api.Inquiries:
        end_lapsed(call.db, call.caller.tenant_id, call.at)
        ids, total, next_ = listing.page(call, query)
        found = self._store.find(call.db, inquiries.c.id.in_(ids), lock=False)
        found.sort(key=lambda record: ids.index(record.id))
        shown = [capture_tasks.with_progress(call.db, record) for record in found]
        return api.Inquiries(inquiries=shown, total=total, next=next_)

    def cancel(self, call: Call, named: api.InquiryId) -> api.Inquiry:
        lock_tenant(call)  # So that the capture cannot end between the check and the stop.
        record = self._current(call, named.id, lock=True)
        if record.state.has_ended:
            raise Conflict(f"That task is {record.state} already, and cannot be canceled.")
        stopped = capture_tasks.stop(call, record) if record.capture_id else ""
        record.cancel(f"You canceled it. {stopped}".strip(), _act(call))
        self._store.save(call.db, record)
        return record.shown()

    def _current(self, call: Call, id_: str, *, lock: bool = False) -> Record:
        end_lapsed(call.db, call.caller.tenant_id, call.at)
        record = self._store.own(call, id_, lock=lock)
        if record.capture_id is None:
            return record
        capture_tasks.end_if_captured(call.db, self._store, record.capture_id, call.at)
        return self._store.own(call, id_, lock=lock)

    def _step(self, call: Call, record: Record, step: api.Step) -> api.HeldInquiry:
        if step.team:
            authorize_team(call, step.team, Role.ADMIN if step.capture else Role.MEMBER)
        if step.capture:
            captures.find(call, step.capture)
        record.advance(step, _act(call))
        self._store.save(call.db, record)
        if step.state != "working" or step.capture:
            record_teams(call, record)
        call.target.object_id = record.task.name
        shown = capture_tasks.with_progress(call.db, record)
        return api.HeldInquiry(**dict(shown), lease=record.task.lease)

    def _drop(self, call: Call, ids: Sequence[str]) -> None:
        for record in self._store.find(call.db, inquiries.c.id.in_(ids), lock=True):
            if record.state is api.InquiryState.INPUT_REQUIRED:
                record.cancel(f"{MAX_WAITING} newer tasks wait for a reply.", Act(None, call.at))
                self._store.save(call.db, record)


def _act(call: Call) -> Act:
    return Act(call.caller.person, call.at)
