"""How an executor bears with a service that is busy, away or at fault."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from sync_hermes.api.client import Transport
from sync_hermes.api.fields import Input
from sync_hermes.api.operation import Operation
from sync_hermes.core.errors import RateLimited, SyncError, Unavailable

PASSING = (RateLimited, Unavailable)

_Reply = TypeVar("_Reply")
_LONGEST_PAUSE = 8.0


@dataclass(frozen=True)
class Forgiving:
    """A fault of the service's own is no refusal, and must end neither a run nor its executor."""

    transport: Transport

    def send(self, operation: Operation[Any, Any], arguments: Input) -> bytes:
        try:
            return self.transport.send(operation, arguments)
        except SyncError as error:
            if error.status == SyncError.status:
                raise Unavailable(str(error)) from None
            raise


def patiently(call: Callable[[], _Reply], is_too_late: Callable[[], bool]) -> _Reply:
    pause = 0.25
    while True:
        try:
            return call()
        except PASSING:
            if is_too_late():
                raise
            time.sleep(pause := min(2 * pause, _LONGEST_PAUSE))
