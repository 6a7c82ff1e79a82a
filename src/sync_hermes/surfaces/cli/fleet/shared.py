from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.session import connect

if TYPE_CHECKING:
    from sync_hermes.api.fields import Output
    from sync_hermes.api.operation import Operation

Reply = TypeVar("Reply", bound="Output")


def report(
    operation: "Operation[Any, Reply]",
    as_json: bool,
    show: Callable[[Reply], None] | None = None,
    /,
    **arguments: Any,
) -> Reply:
    """Makes one call, and prints its reply: by default, a line for each field."""
    with connect() as client:
        reply = client.call(operation, **arguments)
    if as_json:
        output.print_json(reply)
    elif show:
        show(reply)
    else:
        output.facts(reply.model_dump())
    return reply
