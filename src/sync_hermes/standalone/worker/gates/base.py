"""The base class of the mode gates, and the gates that need no manifest."""

from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from sync_hermes.standalone.contracts.contract import Contract
from sync_hermes.standalone.worker.gates.effects import NOTHING, Effect


class Refused(Exception):
    """Refuses a tool call. The message is shown to the model."""


class RunContext(NamedTuple):
    contract: Contract
    folder: Path  # Where the run works.
    hermes_home: Path
    worker_root: Path


class ModeGate:
    """Decides which tool calls a mode allows. This base class allows only the checklist."""

    TODO = ("todo", "todo_list")

    tools: ClassVar[tuple[str, ...]] = ()

    def __init__(self, context: RunContext) -> None:
        self.context, self.manifest = context, context.contract.manifest
        self.commands = [command.strip() for command in self.manifest.get("commands") or ()]

    def instructions(self) -> str:
        """Tells the model which calls are allowed, so that it need not find out by trying."""
        return "Run only the manifest's commands, one in each call, exactly as they are written."

    def allow(self, tool: str, arguments: dict[str, Any]) -> Effect:
        raise Refused("This mode may only analyze.")

    def note_output(self, effect: Effect, output: str) -> None:
        """Called with the output of a call that was allowed."""

    def check_listed(self, command: str) -> None:
        if command not in self.commands:
            raise Refused("That command is not in the manifest. Run one exactly as it is written.")


class TodoOnly:
    """A gate for a run that has no contract."""

    def offer(self, tools: list[str]) -> list[str]:
        return [tool for tool in tools if tool in ModeGate.TODO]

    def refusal(self, tool: str, arguments: dict[str, Any]) -> str | None:
        return None if tool in ModeGate.TODO else "Only answer."

    def confirms(self, command: str) -> bool:
        return False

    def note(self, tool: str, arguments: dict[str, Any], result: str) -> None:
        pass


class ResearchGate(ModeGate):
    """Allows the web tools. Hermes itself refuses to fetch a private address."""

    tools = ("web_search", "web_extract")

    def allow(self, tool: str, arguments: dict[str, Any]) -> Effect:
        return NOTHING
