"""What the last `setup` of a store settled. It holds no secret."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field, ValidationError

from sync_hermes.core.files import read_text, replace_file
from sync_hermes.surfaces.cli.setup.flags import AgentKind, Keeping

_FILE = "setup.json"


class Memory(BaseModel):
    person: str
    team: str
    agent: AgentKind | None  # None if none was found, so that the next run looks again.
    folder: Path | None
    keeping: Keeping
    port: int = Field(ge=1, le=65535)
    keys: dict[str, str]  # Whose each installed key is, by digest, to know it once revoked.

    @classmethod
    def kept_in(cls, home: Path) -> Self | None:
        """A damaged one counts as none: all that it costs is the questions."""
        try:
            return cls.model_validate_json(read_text(home / _FILE))
        except ValidationError:
            return None

    def keep_in(self, home: Path) -> None:
        if self != self.kept_in(home):
            replace_file(home / _FILE, self.model_dump_json(indent=2) + "\n", secret=True)
