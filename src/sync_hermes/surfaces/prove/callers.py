"""A caller of the running service, with assertions that its calls are allowed or refused."""

from collections.abc import Callable, Mapping
from copy import copy
from typing import Any, Self

from sync_hermes.api.access import IssuedKey
from sync_hermes.api.operation import Operation, Out
from sync_hermes.core.errors import RateLimited
from sync_hermes.surfaces.prove.client import Answer, ProbeClient, Surface, bearer, surfaces_of
from sync_hermes.surfaces.prove.verdicts import Breached, Inconclusive


class ProbeCaller:
    def __init__(self, client: ProbeClient, who: str, headers: Mapping[str, str]) -> None:
        self.who = who  # How the evidence refers to this caller.
        self._client, self._headers = client, dict(headers)

    def called(self, who: str) -> Self:
        renamed = copy(self)
        renamed.who = who
        return renamed

    def ask(
        self, operation: Operation[Any, Out], surface: Surface = Surface.REST, /, **arguments: Any
    ) -> Answer[Out]:
        return self._client.ask(operation, surface, self._headers, arguments)

    def expect_allowed(self, operation: Operation[Any, Out], /, **arguments: Any) -> Out:
        """Makes a call that must succeed: a read over each surface that has it, or a write once."""
        for surface in [Surface.REST] if operation.writes else surfaces_of(operation):
            answer = self.ask(operation, surface, **arguments)
            if (reply := answer.reply) is None:
                raise Inconclusive(f"A lawful call by {self.who} failed: {answer}.")
        assert reply
        return reply

    def expect_refused(self, due: int, operation: Operation[Any, Any], /, **arguments: Any) -> None:
        """Expects status `due` on each surface.

        Any other error, such as a crash, proves nothing.
        """
        self.expect_refused_over(due, operation, surfaces_of(operation), **arguments)

    def expect_refused_over(
        self, due: int, operation: Operation[Any, Any], surfaces: list[Surface], /, **arguments: Any
    ) -> None:
        answers = [self.ask(operation, one, **arguments) for one in surfaces]
        for answer in answers:
            if answer.reply:
                raise Breached(f"For {self.who}, {answer}, where {due} is due.")
        for answer in answers:
            if answer.status != due:
                raise Inconclusive(f"For {self.who}, {answer}, where {due} is due.")


class KeyHolder(ProbeCaller):
    """Gets a new key when it is rate limited, so that a low limit hides no other control."""

    def __init__(
        self,
        client: ProbeClient,
        who: str,
        issue: Callable[[], IssuedKey],
        beside: Mapping[str, str] | None = None,
    ) -> None:
        self._issue, self.key = issue, issue()
        self.person = self.key.person
        super().__init__(client, who, {**bearer(self.key.key), **(beside or {})})

    def ask(
        self, operation: Operation[Any, Out], surface: Surface = Surface.REST, /, **arguments: Any
    ) -> Answer[Out]:
        answer = super().ask(operation, surface, **arguments)
        if answer.status != RateLimited.status:
            return answer
        self.key = self._issue()
        self._headers = self._headers | bearer(self.key.key)
        return super().ask(operation, surface, **arguments)

    def pinned(self) -> ProbeCaller:
        """Returns a caller that keeps the current key, for probes of that very key."""
        return ProbeCaller(self._client, self.who, self._headers)
