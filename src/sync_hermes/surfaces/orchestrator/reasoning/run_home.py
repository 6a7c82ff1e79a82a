"""Builds the temporary Hermes home of one run: its folder, config, skills and operating rules."""

import logging
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from sync_hermes.core.errors import Unavailable
from sync_hermes.core.files import read_text
from sync_hermes.hosts.connection import SERVER_NAME
from sync_hermes.hosts.hermes.config import DISCOVERY, DISCOVERY_SECONDS
from sync_hermes.hosts.rules.plugin_copy import rulebook_in
from sync_hermes.standalone.rules_plugin.places import PLUGIN_NAME, Places
from sync_hermes.standalone.rules_plugin.seal import fault_in
from sync_hermes.surfaces.orchestrator import hermes_files
from sync_hermes.surfaces.orchestrator.reasoning.model_settings import ModelSettings

MODEL_LIST = "models_dev_cache.json"
# Turns off Hermes's memory, downloads and background work.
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

_log = logging.getLogger("sync_hermes")


def write_run_home(
    run_home: Path, home: Path, model: ModelSettings, relay_url: str, token: str
) -> None:
    from ruamel.yaml import YAML

    relay = {
        "url": relay_url,
        "headers": {"Authorization": f"Bearer {token}"},
        "skip_preflight": True,
        "tools": {"resources": False, "prompts": False},
        "sampling": {"enabled": False},
    }
    agent = {
        **model.config["agent"],
        "environment_probe": False,
        "system_prompt": hermes_files.SOUL,
    }
    config = {**model.config, **QUIET, "agent": agent, "mcp_servers": {SERVER_NAME: relay}}
    run_home.mkdir()
    _copy_rules(home, run_home, config)
    YAML(typ="safe").dump(config, run_home / "config.yaml")
    # Without this file, Hermes would use a `.env` in its own source folder.
    (run_home / ".env").touch()
    (run_home / ".no-bundled-skills").touch()
    for skill_id in hermes_files.READ_SKILLS:
        path = hermes_files.skill_path(run_home, skill_id)
        path.parent.mkdir(parents=True)
        path.write_text(hermes_files.skill_text(skill_id), encoding="utf-8")

    # Hermes has no setting to skip downloading the model list, but it skips it if the file is
    # fresh.
    if (home / MODEL_LIST).exists():
        shutil.copyfile(home / MODEL_LIST, run_home / MODEL_LIST)
    else:
        (run_home / MODEL_LIST).write_text('{"none": {"models": {}}}')
    # Linked and not copied: a refresh token works once, so renewing a copy would void the original.
    if (home / "auth.json").exists():
        for name in ("auth.json", "auth.lock"):
            (run_home / name).symlink_to(home / name)


def run_environment(folder: Path, model: ModelSettings) -> dict[str, str]:
    """Returns the run's environment.

    It bypasses proxies for the relay, to hide token and results.
    """
    given = model.environment
    direct = ",".join(filter(None, (given.get("NO_PROXY") or given.get("no_proxy"), "127.0.0.1")))
    own = {"HOME": str(folder), "TMPDIR": str(folder), "NO_PROXY": direct, "no_proxy": direct}
    return given | own


def check_seal(home: Path) -> None:
    """Raises if the home's rules are unreadable or their seal is broken.

    This is checked before the run, whose own refusal would look like an answer and would reveal the
    home's path.
    """
    places = Places(home)
    if not places.plugin.exists():
        return
    if (rulebook := rulebook_in(places)) is None:
        fault: str | None = "Its rules cannot be read. Run `sync-hermes rules apply`."
    else:
        fault = rulebook.values["boot.verify_identity"] and fault_in(places, rulebook.was_sealed)
    if fault:
        _log.error("An open question was refused. %s", fault)
        raise Unavailable(
            "The orchestrator answers no open question until its rules are sealed again. Ask for "
            "one skill at a time, or tell whoever runs it to try `sync-hermes rules check`."
        )


def _copy_rules(home: Path, run_home: Path, config: dict[str, Any]) -> None:
    """Copies the home's operating rules into a run's home, if they were ever applied."""
    own, run = Places(home), Places(run_home)
    if not own.plugin.exists():
        return
    shutil.copytree(own.plugin, run.plugin)
    for path in filter(Path.exists, (own.rules, own.soul, own.seal)):
        shutil.copyfile(path, run_home / path.name)
    for log in (own.block_log, run.block_log):
        log.parent.mkdir(exist_ok=True)
    run.block_log.symlink_to(own.block_log)
    config["plugins"] = {"enabled": [PLUGIN_NAME]}
    # A run ignores personal files such as SOUL.md, so its text goes into the system prompt.
    prompt, soul = config["agent"]["system_prompt"], read_text(own.soul)
    config["agent"]["system_prompt"] = soul if prompt.strip() in soul else f"{prompt}\n{soul}"


@contextmanager
def run_folder(runs: Path) -> Iterator[Path]:
    # Each run's folder is locked while it is in use, so that replicas can share a home.
    sweep(runs)
    runs.mkdir(mode=0o700, exist_ok=True)
    with ExitStack() as stack:
        # Otherwise a sweep could delete the folder before it is locked.
        with _locked(runs, wait=True):
            folder = Path(tempfile.mkdtemp(prefix="run-", dir=runs))
            stack.enter_context(_locked(folder, wait=True))
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        yield folder


def sweep(runs: Path) -> None:
    """Deletes the unlocked run folders, which killed orchestrators left behind."""
    with suppress(OSError), _locked(runs, wait=True):
        for folder in runs.glob("run-*"):
            with suppress(OSError), _locked(folder, wait=False):
                shutil.rmtree(folder)


@contextmanager
def _locked(folder: Path, *, wait: bool) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        import fcntl  # Imported here, since Windows lacks it and can still serve the ten skills.

        fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        yield
    finally:
        os.close(descriptor)
