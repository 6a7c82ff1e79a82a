"""A caller of the running service, and what a probe expects of their calls."""

from collections.abc import Callable, Mapping
from copy import copy
from typing import Any, Self

from sync_hermes.api.access import IssuedKey
from sync_hermes.api.operation import Operation, Out
from sync_hermes.core.errors import RateLimited
from sync_hermes.prove.verdicts import Breached, Inconclusive
from sync_hermes.prove.wire import Answer, Surface, Wire, bearer, surfaces_of


class Visitor:
    def __init__(self, wire: Wire, who: str, headers: Mapping[str, str]) -> None:
        self.who = who  # As the evidence names them.
        self._wire, self._headers = wire, dict(headers)

    def called(self, who: str) -> Self:
        renamed = copy(self)
        renamed.who = who
        return renamed

    def ask(
        self, operation: Operation[Any, Out], surface: Surface = Surface.REST, /, **arguments: Any
    ) -> Answer[Out]:
        return self._wire.ask(operation, surface, self._headers, arguments)

    def may(self, operation: Operation[Any, Out], /, **arguments: Any) -> Out:
        """A lawful twin. A read is made on each surface that has it, and a write once."""
        for surface in [Surface.REST] if operation.writes else surfaces_of(operation):
            answer = self.ask(operation, surface, **arguments)
            if (reply := answer.reply) is None:
                raise Inconclusive(f"A lawful call by {self.who} failed: {answer}.")
        assert reply
        return reply

    def may_not(self, due: int, operation: Operation[Any, Any], /, **arguments: Any) -> None:
        """On each surface. Only the refusal that is due counts: a crash is no control."""
        self.may_not_over(due, operation, surfaces_of(operation), **arguments)

    def may_not_over(
        self, due: int, operation: Operation[Any, Any], surfaces: list[Surface], /, **arguments: Any
    ) -> None:
        answers = [self.ask(operation, one, **arguments) for one in surfaces]
        for answer in answers:
            if answer.reply:
                raise Breached(f"For {self.who}, {answer}, where {due} is due.")
        for answer in answers:
            if answer.status != due:
                raise Inconclusive(f"For {self.who}, {answer}, where {due} is due.")


class KeyHolder(Visitor):
    """Takes a new key when one is out of calls, so that a low rate limit hides no other control."""

    def __init__(
        self,
        wire: Wire,
        who: str,
        issue: Callable[[], IssuedKey],
        beside: Mapping[str, str] | None = None,
    ) -> None:
        self._issue, self.key = issue, issue()
        self.person = self.key.person
        super().__init__(wire, who, {**bearer(self.key.key), **(beside or {})})

    def ask(
        self, operation: Operation[Any, Out], surface: Surface = Surface.REST, /, **arguments: Any
    ) -> Answer[Out]:
        answer = super().ask(operation, surface, **arguments)
        if answer.status != RateLimited.status:
            return answer
        self.key = self._issue()
        self._headers = self._headers | bearer(self.key.key)
        return super().ask(operation, surface, **arguments)

    def pinned(self) -> Visitor:
        """For a probe that is about this very key."""
        return Visitor(self._wire, self.who, self._headers)
