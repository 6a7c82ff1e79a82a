"""Checks that a folder is not a personal agent's home, which the orchestrator must never share."""

from pathlib import Path

from sync_hermes.core.errors import Conflict
from sync_hermes.hosts.connection import SERVER_NAME, service_of
from sync_hermes.hosts.hermes.env_file import read_variables
from sync_hermes.hosts.hermes.home import Home
from sync_hermes.hosts.skill import SKILLS
from sync_hermes.standalone.shared.installation import KEY_NAME as PERSONAL_KEY_NAME
from sync_hermes.surfaces.orchestrator.home_settings import MARKER, read_settings

_SIGNS_OF_USE = ("config.yaml", ".env", "SOUL.md", "auth.json", "state.db", "memories", "sessions")


def check_not_personal(folder: Path) -> None:
    if cause := _personal_place(folder) or _personal_install(folder) or _other_use(folder):
        raise Conflict(
            f"{folder} {cause}. The orchestrator needs a home that no personal agent uses: "
            "name a new folder with --home, such as ~/.hermes-sync."
        )


def check_no_personal_install(folder: Path) -> None:
    if cause := _personal_install(folder):
        raise Conflict(
            f"{folder} is the orchestrator's home, but it {cause}. Take that out "
            f"(`sync-hermes hermes uninstall --home {folder}`), and give the personal agent a "
            "home of its own."
        )


def _personal_place(folder: Path) -> str | None:
    real = folder.resolve()
    for personal in (Path("~/.hermes").expanduser(), Home.of_environment().root):
        if real == personal.resolve():
            return "is the home of your personal Hermes"
        if real.is_relative_to(personal.resolve()):
            return f"is inside {personal}, the home of your personal Hermes"
    for above in real.parents:
        # Many folders have a `config.yaml`, so that alone does not make one a Hermes home.
        is_hermes = (above / "config.yaml").exists() and (
            real.is_relative_to(above / "profiles") or (above / "SOUL.md").exists()
        )
        if is_hermes or Home(above).plugin.exists():
            return f"is inside {above}, the home of another Hermes"
    return None


def _personal_install(folder: Path) -> str | None:
    home = Home(folder)
    if home.plugin.exists():
        return "holds a personal agent's Sync plugin"
    if any(skill.path_in(home.skills).exists() for skill in SKILLS):
        return "holds a personal agent's Sync skill"
    if PERSONAL_KEY_NAME in read_variables(home.env):
        return f"holds a personal agent's key, as {PERSONAL_KEY_NAME} in .env"
    servers = read_settings(home.config).get("mcp_servers")
    if isinstance(servers, dict) and (
        SERVER_NAME in servers or any(map(service_of, servers.values()))
    ):
        return "has a personal agent's Sync MCP server in config.yaml"
    return None


def _other_use(folder: Path) -> str | None:
    if (folder / MARKER).exists():
        return None
    for path in (folder / name for name in _SIGNS_OF_USE):
        if path.is_file() or (path.is_dir() and any(path.iterdir())):
            return f"is a Hermes home that is in use: it holds someone's {path.name}"
    return None
