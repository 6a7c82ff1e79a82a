"""Whether this machine could take a contract now."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

from sync_hermes.core.errors import NotFound
from sync_hermes.core.text import shorten
from sync_hermes.standalone.contracts.protocol import Status
from sync_hermes.standalone.runner import Ending, Run, perform
from sync_hermes.standalone.worker import hermes
from sync_hermes.standalone.worker.cleaner import Cleaner
from sync_hermes.standalone.worker.gates.base import TodoOnly
from sync_hermes.standalone.worker.places import Places
from sync_hermes.standalone.worker.verdict import NO_AUTH

_LIVE_SECONDS = 120


def examine(places: Places, envelope: dict[str, Any]) -> dict[str, Any]:
    policy = places.policy
    if policy.signer and not shutil.which("ssh-keygen"):
        raise NotFound(f"{policy.name} has no ssh-keygen, with which approvals are checked.")
    for skills in policy.skills.values():
        hermes.check_skills(policy, skills)
    found = {"hermes_version": hermes.version(policy)}
    return found | _call_the_model(places) if envelope.get("live") else found


def _call_the_model(places: Places) -> dict[str, str]:
    """Makes a real model call, since only that shows expired credentials. It tests the gate too."""
    home = hermes.path_of(places.policy.hermes_home)
    with tempfile.TemporaryDirectory() as folder:
        run = Run(
            hermes=hermes.launcher(places.policy),
            hermes_home=home,
            folder=Path(folder),
            prompt="Reply with the one word OK.",
            toolsets=["todo"],
            max_turns=1,
            seconds=_LIVE_SECONDS,
            environment=hermes.environment(),
            safe_mode=True,
            gate=TodoOnly(),
        )
        outcome = perform(run)
    if hermes.lacks_auth(outcome):
        return {"status": Status.BLOCKED_AUTH, "why": NO_AUTH}
    if outcome.ending in (Ending.ANSWERED, Ending.OUT_OF_TURNS):
        return {}
    last = shorten(Cleaner(home).clean(outcome.log).strip().rpartition("\n")[2], 300)
    return {"status": Status.FAILED, "why": f"The call ended as {outcome.ending.value}. {last}"}
