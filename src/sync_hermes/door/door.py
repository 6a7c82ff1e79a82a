"""Every call passes here. Nothing is answered before its audit row is committed."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection

from sync_hermes.access.call import Call, Caller, Handler
from sync_hermes.access.permissions import check_caller, check_target, of_use
from sync_hermes.api.fields import Input, parse
from sync_hermes.api.operation import Operation
from sync_hermes.audit import log
from sync_hermes.core.clock import Clock
from sync_hermes.core.database import Database
from sync_hermes.core.errors import SyncError
from sync_hermes.core.ids import new_id
from sync_hermes.core.progress import Progress, silent
from sync_hermes.core.sql import is_deadlock
from sync_hermes.door.admission import Knock, admit


class Request(NamedTuple):
    operation: Operation[Any, Any]
    # An error stands for arguments that a surface could not read, so that this is audited too.
    arguments: Input | Mapping[str, Any] | SyncError
    progress: Progress = silent
    id: str | None = None  # For its audit row: the id of a request that makes this one call.


class Door:
    def __init__(
        self, database: Database, handlers: Iterable[Handler], rate_limit: int, clock: Clock
    ) -> None:
        self._database = database
        self._handlers = {handler.operation: handler for handler in handlers}
        self._rate_limit = rate_limit
        self._clock = clock

    def admit(self, knocks: Sequence[Knock]) -> list[Caller | SyncError]:
        """Authenticates and rate-limits. Apart from `run`, so that no stranger's body is read."""
        at = self._clock()
        with self._database.connect() as db:
            admitted, entries = admit(db, knocks, self._rate_limit, at)
            log.append(db, at, entries)
            db.commit()
        return admitted

    def offered(
        self, caller: Caller, operations: Iterable[Operation[Any, Any]]
    ) -> list[Operation[Any, Any]]:
        """Which of them to list for this caller."""
        with self._database.connect() as db:
            return of_use(db, caller, operations)

    def run(self, caller: Caller, request: Request) -> bytes:
        """Authorizes, runs and audits. The reply is JSON. A call that fails changes nothing."""
        with self._database.connect() as db:
            call = self._new_call(db, caller, request, self._clock(), request.id)
            try:
                answer = self._handle(call, request)
            except Exception as error:
                db.rollback()
                outcome = error.code if isinstance(error, SyncError) else SyncError.code
                log.append(db, call.at, [_entry(call, request, outcome)])
                db.commit()
                raise
            log.append(db, call.at, [_entry(call, request, log.OK)])
            db.commit()
        return answer

    def admit_and_run(
        self, operation: Operation[Any, Any], knocks: Sequence[Knock]
    ) -> list[bytes | SyncError]:
        """Both steps for many calls of a quick operation. The commit is most of a read's cost."""
        at = self._clock()
        with self._database.connect() as db:
            admitted, entries = admit(db, knocks, self._rate_limit, at)
            ids = (knock.id for knock in knocks)
            return self._together(db, at, operation, zip(admitted, ids, strict=True), entries)

    def run_together(
        self, operation: Operation[Any, Any], callers: Sequence[tuple[Caller, str | None]]
    ) -> list[bytes | SyncError]:
        """The second step alone, for callers who were admitted, each with their request's id."""
        with self._database.connect() as db:
            return self._together(db, self._clock(), operation, callers, [])

    def _together(
        self,
        db: Connection,
        at: datetime,
        operation: Operation[Any, Any],
        callers: Iterable[tuple[Caller | SyncError, str | None]],
        entries: list[log.Entry],
    ) -> list[bytes | SyncError]:
        request = Request(operation, operation.input())
        run_together = self._handlers[operation].run_together
        assert run_together, f"{operation.name} is not quick"
        results: list[Call | SyncError] = []
        for caller, id_ in callers:
            if isinstance(caller, SyncError):
                results.append(caller)
                continue
            call = self._new_call(db, caller, request, at, id_)
            try:
                _authorize(call, request)
                results.append(call)
            except SyncError as refusal:
                results.append(refusal)
                entries.append(_entry(call, request, refusal.code))
        calls = [call for call in results if isinstance(call, Call)]
        replies = iter(run_together(calls) if calls else ())
        log.append(db, at, entries + [_entry(call, request, log.OK) for call in calls])
        db.commit()
        return [next(replies) if isinstance(result, Call) else result for result in results]

    def _new_call(
        self, db: Connection, caller: Caller, request: Request, at: datetime, id_: str | None
    ) -> Call:
        return Call(id_ or new_id(at), at, caller, db, request.progress, self._clock)

    def _handle(self, call: Call, request: Request, tries: int = 3) -> bytes:
        try:
            reply = self._handlers[request.operation].run(call, _authorize(call, request))
        except Exception as error:
            # PostgreSQL ends one of two calls that wait for each other. That one starts over.
            if tries == 1 or not is_deadlock(error):
                raise
            call.undo()
            return self._handle(call, request, tries - 1)
        return reply if isinstance(reply, bytes) else reply.model_dump_json().encode()


def _authorize(call: Call, request: Request) -> Input:
    operation, arguments = request.operation, request.arguments
    check_caller(call.caller, operation)
    if isinstance(arguments, SyncError):
        raise arguments
    if not isinstance(arguments, Input):
        arguments = parse(operation.input, arguments)
    check_target(call, operation.rule, arguments)
    return arguments


def _entry(call: Call, request: Request, outcome: str) -> log.Entry:
    caller = call.caller
    return log.Entry(call.id, caller.surface, request.operation.name, outcome, caller, call.target)
