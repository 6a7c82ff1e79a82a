"""What a handler is given: who calls, about what, in which transaction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection

from sync_hermes.api.operation import In, Operation, Out
from sync_hermes.api.rules import CallerKind
from sync_hermes.core.clock import Clock
from sync_hermes.core.named import Named
from sync_hermes.core.progress import Progress


class Caller(NamedTuple):
    """Made from a credential, never from an argument."""

    kind: CallerKind
    tenant_id: int
    surface: str
    person: Named | None = None  # The operator is nobody.
    key_id: str | None = None
    scopes: tuple[str, ...] = ()
    service_key_id: str | None = None  # Of the orchestrator that relays the call.


@dataclass(slots=True)
class Target:
    """What the audit row names. The door fills in what the rule is about; a handler may add."""

    person: Named | None = None
    team: Named | None = None
    object_id: str | None = None


@dataclass(slots=True)
class Call:
    id: str
    at: datetime
    caller: Caller
    db: Connection  # The door commits, together with the audit row. A handler never does.
    progress: Progress
    clock: Clock
    target: Target = field(default_factory=Target)

    def undo(self) -> None:
        """Drops all that the call has written so far, as a dry run does. It is still audited."""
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


# Of a quick operation: the replies to several calls without arguments, from one look-up.
_Together = Callable[[Sequence[Call]], list[bytes]]


class Handler(NamedTuple):
    operation: Operation[Any, Any]
    run: Callable[[Call, Any], Any]
    run_together: _Together | None


def handles(
    operation: Operation[In, Out],
    run: Callable[[Call, In], Out | bytes],
    together: _Together | None = None,
) -> Handler:
    """Pairs them, with their types checked. Bytes are the reply, already written as JSON."""
    return Handler(operation, run, together)
