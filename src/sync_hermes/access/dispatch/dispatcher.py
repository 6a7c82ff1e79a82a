"""Runs each call in a transaction, and replies only after its audit row is committed."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import Connection

from sync_hermes.access.audit import log
from sync_hermes.access.call import Call, Caller, Handler, Target
from sync_hermes.access.directory import lock_tenant
from sync_hermes.access.dispatch.admission import Credentials, admit
from sync_hermes.access.permissions import check_caller, check_target, usable_operations
from sync_hermes.api.fields import Input, Output, parse
from sync_hermes.api.operation import Operation
from sync_hermes.core.clock import Clock
from sync_hermes.core.database import Database
from sync_hermes.core.errors import SyncError
from sync_hermes.core.ids import new_id
from sync_hermes.core.progress import Progress, silent
from sync_hermes.core.sql import is_deadlock

Read = Callable[[Operation[Any, Any], Mapping[str, Any]], Output]


class Precondition(NamedTuple):
    """A check that runs in a write's transaction, under the tenant's lock. It raises to refuse."""

    check: Callable[[Read], None]
    # Set it when the handler does slow work before it takes the lock. The check then runs there.
    is_late: bool = False


class Request(NamedTuple):
    operation: Operation[Any, Any]
    # A surface that cannot read the arguments passes its error here, so that it is audited too.
    arguments: Input | Mapping[str, Any] | SyncError
    progress: Progress = silent
    id: str | None = None  # The id for its audit row, when an HTTP request makes only this call.
    precondition: Precondition | None = None


class Dispatcher:
    def __init__(
        self, database: Database, handlers: Iterable[Handler], rate_limit: int, clock: Clock
    ) -> None:
        self._database = database
        self._handlers = {handler.operation: handler for handler in handlers}
        self._rate_limit = rate_limit
        self._clock = clock

    def admit(self, batch: Sequence[Credentials]) -> list[Caller | SyncError]:
        """Authenticates and rate-limits each request.

        This is separate from `run`, so that a request's body is read only once its key is valid.
        """
        at = self._clock()
        with self._database.connect() as db:
            admitted, entries = admit(db, batch, self._rate_limit, at)
            log.append(db, at, entries)
            db.commit()
        return admitted

    def offered(
        self, caller: Caller, operations: Iterable[Operation[Any, Any]]
    ) -> list[Operation[Any, Any]]:
        """The operations that this caller can use, for a list of tools."""
        with self._database.connect() as db:
            return usable_operations(db, caller, operations)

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
            after_commit = self._handlers[request.operation].after_commit
            return after_commit(call, answer) if after_commit else answer

    def admit_and_run(
        self, operation: Operation[Any, Any], batch: Sequence[Credentials]
    ) -> list[bytes | SyncError]:
        """Admits and runs a batch of quick reads with one commit, which is most of their cost."""
        at = self._clock()
        with self._database.connect() as db:
            admitted, entries = admit(db, batch, self._rate_limit, at)
            ids = (credentials.id for credentials in batch)
            return self._run_batch(db, at, operation, zip(admitted, ids, strict=True), entries)

    def run_together(
        self, operation: Operation[Any, Any], callers: Sequence[tuple[Caller, str | None]]
    ) -> list[bytes | SyncError]:
        """Runs a batch of quick reads for admitted callers, each paired with its request's id."""
        with self._database.connect() as db:
            return self._run_batch(db, self._clock(), operation, callers, [])

    def _run_batch(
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
            arguments = _authorize(call, request)
            if precondition := request.precondition:
                call.when_locked = partial(precondition.check, partial(self._read, call))
                if not precondition.is_late:
                    lock_tenant(call)
            reply = self._handlers[request.operation].run(call, arguments)
            assert not call.when_locked, "a late precondition needs a handler that takes the lock"
        except Exception as error:
            # PostgreSQL breaks a deadlock by aborting one transaction. That call is tried again.
            if tries == 1 or not is_deadlock(error):
                raise
            call.undo()
            return self._handle(call, request, tries - 1)
        return reply if isinstance(reply, bytes) else reply.model_dump_json().encode()

    def _read(
        self, write: Call, operation: Operation[Any, Any], arguments: Mapping[str, Any]
    ) -> Output:
        """Runs a read for a precondition, with the caller's permissions.

        The read is part of the write's transaction, and gets no audit row of its own.
        """
        call = replace(write, target=Target(), locks_reads=True)
        reply = self._handlers[operation].run(call, _authorize(call, Request(operation, arguments)))
        read: Output = (
            operation.output.model_validate_json(reply) if isinstance(reply, bytes) else reply
        )
        return read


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
