"""The answers of the last `setup`, saved in `setup.json`. The file holds no secret."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field, ValidationError

from sync_hermes.core.files import read_text, replace_file
from sync_hermes.surfaces.cli.start.setup.flags import AgentKind, ServiceMode

_FILE = "setup.json"


class SavedSetup(BaseModel):
    person: str
    team: str
    agent: AgentKind | None  # None if no agent was found, so the next run looks again.
    folder: Path | None
    keeping: ServiceMode  # Saved under this name.
    port: int = Field(ge=1, le=65535)
    keys: dict[str, str]  # Key digest to person, so that a revoked key is still recognized.

    @classmethod
    def load(cls, home: Path) -> Self | None:
        """Returns None if the file is missing or damaged, in which case `setup` asks again."""
        try:
            return cls.model_validate_json(read_text(home / _FILE))
        except ValidationError:
            return None

    def save(self, home: Path) -> None:
        if self != self.load(home):
            replace_file(home / _FILE, self.model_dump_json(indent=2) + "\n", secret=True)
