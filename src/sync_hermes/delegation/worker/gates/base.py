from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from sync_hermes.delegation.terms.contract import Contract
from sync_hermes.delegation.worker.gates.effects import Effect


class Refused(Exception):
    """Its text is for the model."""


class Scene(NamedTuple):
    contract: Contract
    folder: Path  # Where the run works.
    hermes_home: Path
    worker_root: Path


class Keeper:
    """As it is, it allows the checklist alone."""

    TODO = ("todo", "todo_list")

    tools: ClassVar[tuple[str, ...]] = ()

    def __init__(self, scene: Scene) -> None:
        self.scene, self.manifest = scene, scene.contract.manifest
        self.commands = [command.strip() for command in self.manifest.get("commands") or ()]

    def instructions(self) -> str:
        """Tells the model what will pass, so that it need not find out by trying."""
        return "Run only the manifest's commands, one in each call, exactly as they are written."

    def allow(self, tool: str, arguments: dict[str, Any]) -> Effect:
        raise Refused("This mode may only analyze.")

    def saw(self, effect: Effect, output: str) -> None:
        """What a call that it allowed has printed."""

    def check_listed(self, command: str) -> None:
        if command not in self.commands:
            raise Refused("That command is not in the manifest. Run one exactly as it is written.")


class TodoOnly:
    """A gate for a run that has no contract."""

    def offer(self, tools: list[str]) -> list[str]:
        return [tool for tool in tools if tool in Keeper.TODO]

    def refusal(self, tool: str, arguments: dict[str, Any]) -> str | None:
        return None if tool in Keeper.TODO else "Only answer."

    def confirms(self, command: str) -> bool:
        return False

    def note(self, tool: str, arguments: dict[str, Any], result: str) -> None:
        pass
