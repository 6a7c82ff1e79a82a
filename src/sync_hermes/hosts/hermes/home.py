"""Where things are in a Hermes home."""

import os
from dataclasses import dataclass
from pathlib import Path

PLUGIN_NAME = "sync-hermes"
ORCHESTRATOR_MARKER = "orchestrator.yaml"


@dataclass(frozen=True)
class Home:
    folder: Path

    @classmethod
    def at(cls, folder: Path | None) -> "Home":
        return cls(Path(folder or os.environ.get("HERMES_HOME") or "~/.hermes").expanduser())

    @property
    def config(self) -> Path:
        return self.folder / "config.yaml"

    @property
    def env(self) -> Path:
        return self.folder / ".env"

    @property
    def memory_files(self) -> list[Path]:
        return [self.folder / "memories" / name for name in ("USER.md", "MEMORY.md")]

    @property
    def skills(self) -> Path:
        return self.folder / "skills"

    @property
    def plugin(self) -> Path:
        return self.folder / "plugins" / PLUGIN_NAME
