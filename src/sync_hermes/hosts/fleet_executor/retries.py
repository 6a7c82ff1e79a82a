"""Retries an executor's calls when the service is busy, down or returns a 500."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from sync_hermes.api.client import Transport
from sync_hermes.api.fields import Input
from sync_hermes.api.operation import Operation
from sync_hermes.core.errors import RateLimited, SyncError, Unavailable
from sync_hermes.core.retrying import retry_on_error

TRANSIENT = (RateLimited, Unavailable)

_Reply = TypeVar("_Reply")
_PAUSES = (0.5, 1, 2, 4, 8)


@dataclass(frozen=True)
class ServerErrorsAsUnavailable:
    """Turns a 500 into `Unavailable`, so that it is retried and ends no run or executor."""

    transport: Transport

    def send(self, operation: Operation[Any, Any], arguments: Input) -> bytes:
        try:
            return self.transport.send(operation, arguments)
        except SyncError as error:
            if error.status == SyncError.status:
                raise Unavailable(str(error)) from None
            raise


def with_retries(call: Callable[[], _Reply], is_too_late: Callable[[], bool]) -> _Reply:
    return retry_on_error(
        call, lambda error: isinstance(error, TRANSIENT), pauses=_PAUSES, is_cancelled=is_too_late
    )
