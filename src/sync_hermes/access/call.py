"""The types that handlers work with: the caller, the call's target and its transaction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection

from sync_hermes.api.access_rules import CallerKind
from sync_hermes.api.operation import In, Operation, Out
from sync_hermes.core.clock import Clock
from sync_hermes.core.named import Named
from sync_hermes.core.progress import Progress


class Caller(NamedTuple):
    """Who makes a call. It is built from a credential, never from the call's arguments."""

    kind: CallerKind
    tenant_id: int
    surface: str
    person: Named | None = None  # None for the operator and the service.
    key_id: str | None = None
    scopes: tuple[str, ...] = ()
    service_key_id: str | None = None  # Set if an orchestrator relays the call.

    @property
    def is_an_agent(self) -> bool:
        """True for an agent key, and for any key that an orchestrator relays."""
        return self.kind is CallerKind.AGENT or bool(self.service_key_id)


@dataclass(slots=True)
class Target:
    """What the audit row names. The dispatcher sets it, and a handler may add to it."""

    person: Named | None = None
    team: Named | None = None
    object_id: str | None = None


@dataclass(slots=True)
class Call:
    id: str
    at: datetime
    caller: Caller
    db: Connection  # The dispatcher commits, together with the audit row. A handler never does.
    progress: Progress
    clock: Clock
    target: Target = field(default_factory=Target)
    # Set on a read for a write's precondition. It must lock rows that the tenant's lock does not
    # cover.
    locks_reads: bool = False
    # Runs once, right after the tenant's lock is taken.
    when_locked: Callable[[], None] | None = None

    def undo(self) -> None:
        """Rolls back everything that the call has written so far. The call is still audited."""
        self.db.rollback()
        self.target = Target()  # It may name a team that now does not exist.

    @property
    def person(self) -> Named:
        assert self.target.person, "this operation's rule is not about a person"
        return self.target.person

    @property
    def team(self) -> Named:
        assert self.target.team, "this operation's rule is not about a team"
        return self.target.team


# Answers several argument-free calls of a quick operation with one look-up.
_Together = Callable[[Sequence[Call]], list[bytes]]


class Handler(NamedTuple):
    operation: Operation[Any, Any]
    run: Callable[[Call, Any], Any]
    run_together: _Together | None
    # Work that cannot be part of a transaction. It takes the reply, and returns the one to send.
    after_commit: Callable[[Call, bytes], bytes] | None = None


def handles(
    operation: Operation[In, Out],
    run: Callable[[Call, In], Out | bytes],
    together: _Together | None = None,
) -> Handler:
    """Pairs an operation with its handler, type-checked. A handler may return ready JSON bytes."""
    return Handler(operation, run, together)


def preceded_by(first: Callable[[Call], None], handler: Handler) -> Handler:
    def run(call: Call, arguments: Any) -> Any:
        first(call)
        return handler.run(call, arguments)

    return handler._replace(run=run)


def followed_by(then: Callable[[Call], None], handler: Handler) -> Handler:
    """Runs `then` after the handler, to update a feature that the handler may not import."""

    def run(call: Call, arguments: Any) -> Any:
        reply = handler.run(call, arguments)
        then(call)
        return reply

    return handler._replace(run=run)
