"""Calls operations by their registry entries, over HTTP or in process alike."""

from typing import Any, Protocol

from pydantic import ValidationError

from sync_hermes.api.fields import Input, explain, parse
from sync_hermes.api.operation import In, Operation, Out
from sync_hermes.core.errors import Unavailable


class Transport(Protocol):
    def send(self, operation: Operation[Any, Any], arguments: Input) -> bytes:
        """Returns the reply as JSON, or raises the refusal as a `SyncError`."""


class Client:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def call(self, operation: Operation[In, Out], /, **arguments: Any) -> Out:
        """An argument that is None counts as not given."""
        given = {name: value for name, value in arguments.items() if value is not None}
        reply = self._transport.send(operation, parse(operation.input, given))
        try:
            return operation.output.model_validate_json(reply)
        except ValidationError as error:
            raise Unavailable(
                f"The reply is not that of a Sync Hermes service ({explain(error, 1)}). "
                "Check the URL."
            ) from None
