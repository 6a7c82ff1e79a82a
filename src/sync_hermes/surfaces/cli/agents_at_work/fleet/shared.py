"""Output helpers that the `fleet` and `secret` commands share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect

if TYPE_CHECKING:
    from sync_hermes.api.fields import Output
    from sync_hermes.api.fleet.rollouts import Rollout
    from sync_hermes.api.operation import Operation

Reply = TypeVar("Reply", bound="Output")


def report(
    operation: "Operation[Any, Reply]",
    as_json: bool,
    show: Callable[[Reply], None] | None = None,
    /,
    **arguments: Any,
) -> Reply:
    """Calls one operation and prints its reply, by default with a line for each field."""
    with connect() as client:
        reply = client.call(operation, **arguments)
    if as_json:
        output.print_json(reply)
    elif show:
        show(reply)
    else:
        output.facts(reply.model_dump())
    return reply


def show_rollout(rollout: "Rollout") -> None:
    """Prints a rollout's state and the next step."""
    on_it = f"Healthy on it: {rollout.running_it:,}."
    standing = {
        "canary": f"is with its canary, {rollout.canary}. {on_it} Next: `fleet rollout promote`.",
        "spreading": f"is going to each agent. {on_it}",
        "completed": f"is complete. {on_it}",
        "rolled_back": f"was rolled back. {rollout.why}",
    }[rollout.state]
    if rollout.paused:
        standing = f"is paused. {on_it} Next: `fleet rollout resume`."
    rescue = f" Rescue: {rollout.rescue}." if rollout.rescue else ""
    output.say(f"The rollout of {rollout.manifest[:12]} {standing}{rescue}")
