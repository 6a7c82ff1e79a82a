"""Seals a home, and shows what has changed since."""

import json
import os
from datetime import datetime
from difflib import unified_diff

from sync_hermes.core.errors import Forbidden, NotFound
from sync_hermes.core.files import read_text, replace_file
from sync_hermes.hosts.plugin.rules.places import Places
from sync_hermes.hosts.plugin.rules.seal import INSIDE, Seal
from sync_hermes.hosts.rules import plugin_copy
from sync_hermes.hosts.rules.rules_file import read_rules


def check_not_the_agent(places: Places) -> None:
    if os.environ.get(INSIDE) == str(places.home.resolve()):
        raise Forbidden("This home's own agent may not do that. Run it in a terminal of your own.")


def seal(places: Places, at: datetime) -> Seal:
    """The seal holds both texts too, so that a change can be reviewed."""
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
    if places.plugin.exists():  # So that the rules which are sealed are those which hold.
        plugin_copy.write(places, rules)
    return made


def diff(places: Places) -> str:
    """Where there is no seal, or none that can be read, all is new."""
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
