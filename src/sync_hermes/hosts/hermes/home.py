"""Where things are in a Hermes home."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from sync_hermes.core.errors import Invalid
from sync_hermes.core.files import read_text
from sync_hermes.core.text import shorten
from sync_hermes.standalone.plugin.local_memory import MEMORY_FILES

PLUGIN_NAME = "sync-hermes"
ORCHESTRATOR_MARKER = "orchestrator.yaml"


@dataclass(frozen=True)
class Home:
    folder: Path

    @classmethod
    def at(cls, folder: Path | None) -> "Home":
        """Returns the named home, or else the one in which `hermes` would start."""
        return cls(folder.expanduser()) if folder else cls.of_environment().active()

    @classmethod
    def of_environment(cls) -> "Home":
        return cls(Path(os.environ.get("HERMES_HOME") or "~/.hermes").expanduser())

    @property
    def root(self) -> Path:
        """The default profile's folder, which holds the others."""
        folder = self.folder.absolute()
        return folder.parent.parent if folder.parent.name == "profiles" else folder

    def active(self) -> "Home":
        """Returns the home that Hermes uses. From a root, it follows `hermes profile use`."""
        if self.root != self.folder.absolute():
            return self
        name = read_text(self.folder / "active_profile").strip().lower()
        if name in ("", "default"):
            return self
        profile = self.folder / "profiles" / name
        if not (re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", name) and profile.is_dir()):
            raise Invalid(
                f"Hermes's active profile, '{shorten(name)}', is not in {profile.parent}. "
                "Choose one with `hermes profile use`."
            )
        return Home(profile)

    @property
    def config(self) -> Path:
        return self.folder / "config.yaml"

    @property
    def env(self) -> Path:
        return self.folder / ".env"

    @property
    def memory_files(self) -> list[Path]:
        return [self.folder / name for name in MEMORY_FILES]

    @property
    def skills(self) -> Path:
        return self.folder / "skills"

    @property
    def plugin(self) -> Path:
        return self.folder / "plugins" / PLUGIN_NAME
