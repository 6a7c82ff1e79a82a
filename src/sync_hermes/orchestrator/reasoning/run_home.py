"""The throw-away Hermes home of one run."""

import shutil
from pathlib import Path
from typing import Any

from sync_hermes.hosts.connection import SERVER_NAME
from sync_hermes.hosts.hermes.config import DISCOVERY, DISCOVERY_SECONDS
from sync_hermes.orchestrator import bundle
from sync_hermes.orchestrator.reasoning.model_settings import ModelSettings
from sync_hermes.orchestrator.reasoning.run_rules import carry_over

MODEL_LIST = "models_dev_cache.json"
QUIET: dict[str, Any] = {
    "memory": {"memory_enabled": False, "user_profile_enabled": False},
    "model_catalog": {"enabled": False},
    "security": {"tirith_enabled": False, "allow_lazy_installs": False},
    "curator": {"enabled": False},
    "lsp": {"enabled": False},
    "auxiliary": {"title_generation": {"enabled": False}},
    "tools": {"tool_search": {"enabled": False}},
    DISCOVERY: DISCOVERY_SECONDS,
}


def furnish(run_home: Path, home: Path, model: ModelSettings, relay_url: str, token: str) -> None:
    from ruamel.yaml import YAML

    relay = {
        "url": relay_url,
        "headers": {"Authorization": f"Bearer {token}"},
        "skip_preflight": True,
        "tools": {"resources": False, "prompts": False},
        "sampling": {"enabled": False},
    }
    agent = {**model.config["agent"], "environment_probe": False, "system_prompt": bundle.SOUL}
    config = {**model.config, **QUIET, "agent": agent, "mcp_servers": {SERVER_NAME: relay}}
    run_home.mkdir()
    carry_over(home, run_home, config)
    YAML(typ="safe").dump(config, run_home / "config.yaml")
    (run_home / ".env").touch()  # Without one, a `.env` in Hermes's source folder would prevail.
    (run_home / ".no-bundled-skills").touch()
    for skill_id in bundle.READ_SKILLS:
        path = bundle.skill_path(run_home, skill_id)
        path.parent.mkdir(parents=True)
        path.write_text(bundle.skill_text(skill_id), encoding="utf-8")

    # The list's download has no switch, but a fresh file skips it.
    if (home / MODEL_LIST).exists():
        shutil.copyfile(home / MODEL_LIST, run_home / MODEL_LIST)
    else:
        (run_home / MODEL_LIST).write_text('{"none": {"models": {}}}')
    # Linked, since a sign-in's refresh token works once: renewing a copy would void the original.
    if (home / "auth.json").exists():
        for name in ("auth.json", "auth.lock"):
            (run_home / name).symlink_to(home / name)


def run_environment(folder: Path, model: ModelSettings) -> dict[str, str]:
    """The relay is never reached through a proxy, which would see its token and results."""
    given = model.environment
    direct = ",".join(filter(None, (given.get("NO_PROXY") or given.get("no_proxy"), "127.0.0.1")))
    own = {"HOME": str(folder), "TMPDIR": str(folder), "NO_PROXY": direct, "no_proxy": direct}
    return given | own
