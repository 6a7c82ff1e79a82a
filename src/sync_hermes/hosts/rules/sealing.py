"""Seals a home, and shows what has changed since."""

import json
import os
from datetime import datetime
from difflib import unified_diff

from sync_hermes.core.errors import Forbidden, NotFound
from sync_hermes.core.files import read_text, replace_file
from sync_hermes.hosts.rules import plugin_copy
from sync_hermes.standalone.rules_plugin.places import Places
from sync_hermes.standalone.rules_plugin.seal import INSIDE, Seal
from sync_hermes.work.rules.rules_file import read_rules


def check_not_the_agent(places: Places) -> None:
    if os.environ.get(INSIDE) == str(places.home.resolve()):
        raise Forbidden("This home's own agent may not do that. Run it in a terminal of your own.")


def seal(places: Places, at: datetime) -> Seal:
    """Writes the seal. It stores both files' texts too, so a later change can be reviewed."""
    check_not_the_agent(places)
    rules = read_rules(places)
    if not places.soul.is_file():
        raise NotFound(
            f"There is no {places.soul}, and Hermes would write its own. Write yours, or run "
            "`sync-hermes rules init` for a short one."
        )
    made = Seal.of(places)
    written = {
        "identity_hash": made.identity_hash,
        places.soul.name: made.soul,
        places.rules.name: made.rules,
        "sealed_at": at.isoformat(timespec="seconds"),
        "texts": _texts(places),
    }
    replace_file(places.seal, json.dumps(written, indent=1) + "\n", secret=True)
    if places.plugin.exists():  # Update the plugin, so the sealed rules are the enforced ones.
        plugin_copy.write(places, rules)
    return made


def diff(places: Places) -> str:
    """Shows the changes since the seal. With no readable seal, everything is shown as new."""
    try:
        sealed = dict(json.loads(read_text(places.seal, megabytes=50))["texts"])
    except (KeyError, TypeError, ValueError):
        sealed = {}
    return "".join(
        f"{line}\n"
        for name, now in _texts(places).items()
        for line in unified_diff(
            str(sealed.get(name, "")).splitlines(),
            now.splitlines(),
            f"{name}, as sealed",
            f"{name}, now",
            lineterm="",
        )
    )


def _texts(places: Places) -> dict[str, str]:
    return {path.name: read_text(path) for path in (places.soul, places.rules)}
