"""The flags of `setup`, checked for conflicts. None means that a flag was not given."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import typer

AgentKind = Literal["hermes", "claude-code", "none"]
ServiceMode = Literal["login", "background", "none"]


@dataclass(frozen=True)
class Flags:
    person: str | None
    team: str | None
    interview: bool | None
    questions: int | None
    file: Path | None
    skip_bad: bool
    agent: AgentKind | None
    home: Path | None
    project: Path | None
    replace: bool
    service_mode: ServiceMode | None
    port: int | None
    reflect: bool | None
    evaluate: bool | None
    human_key: bool

    def __post_init__(self) -> None:
        if self.home and self.project:
            raise typer.BadParameter("Give --home or --project, and run it again for the other.")
        if self.home and self.agent not in (None, "hermes"):
            raise typer.BadParameter("--home is for --agent hermes.")
        if self.project and self.agent not in (None, "claude-code"):
            raise typer.BadParameter("--project is for --agent claude-code.")
        if self.questions and not self.interview:
            raise typer.BadParameter("--questions is for the interview.")
        if self.interview and self.file == Path("-"):
            raise typer.BadParameter("--interview and --import - cannot share standard input.")

    @property
    def named_agent(self) -> AgentKind | None:
        return self.agent or ("hermes" if self.home else "claude-code" if self.project else None)
