"""The operating rules of the orchestrator's home, carried into the throw-away home of a run."""

import logging
import shutil
from pathlib import Path
from typing import Any

from sync_hermes.core.errors import Unavailable
from sync_hermes.core.files import read_text
from sync_hermes.hosts.plugin.rules.places import PLUGIN_NAME, Places
from sync_hermes.hosts.plugin.rules.seal import fault_in
from sync_hermes.hosts.rules.plugin_copy import rulebook_in

_log = logging.getLogger("sync_hermes")


def check_seal(home: Path) -> None:
    """Here and not in the run, whose refusal would pass for an answer, and names our folder."""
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


def carry_over(home: Path, run_home: Path, config: dict[str, Any]) -> None:
    """Does nothing in a home whose rules were never applied."""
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
    # A run ignores personal files, and so would not read it.
    prompt, soul = config["agent"]["system_prompt"], read_text(own.soul)
    config["agent"]["system_prompt"] = soul if prompt.strip() in soul else f"{prompt}\n{soul}"
