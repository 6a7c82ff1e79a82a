"""Finds and checks the Hermes on the remote machine."""

import os
import pwd
import re
import shutil
import socket
from pathlib import Path

from sync_hermes.core.errors import Forbidden, NotFound
from sync_hermes.standalone.contracts.policy import Policy
from sync_hermes.standalone.runner import Ending, Outcome
from sync_hermes.standalone.runner.interpreter import version_of

_INHERITED = re.compile(
    r"HOME|USER|LOGNAME|TZ|TMPDIR|XDG_\w+|DBUS_SESSION_BUS_ADDRESS|SSL_CERT_\w+|\w+_CA_BUNDLE"
    r"|(?i:(?:https?|all|no)_proxy)"
)
# What Hermes prints when it has no credentials, and so calls no model.
_NO_CREDENTIALS = re.compile(
    r"isn't configured|no (?:\w+ ){0,5}(?:credentials|provider configured)|not logged in"
    r"|api[ _]key|re-?authenticate|(?:token|session) (?:has |is )?(?:expired|revoked)",
    re.IGNORECASE,
)


def identity() -> dict[str, str]:
    return {"host": socket.gethostname(), "user": pwd.getpwuid(os.getuid()).pw_name}


def path_of(written: str) -> Path:
    """Expands a path. A relative path starts from the user's home."""
    return Path.home() / Path(written).expanduser()


def environment() -> dict[str, str]:
    """Returns a run's environment. Adds `~/.local/bin`, which SSH leaves off the PATH."""
    kept = {name: value for name, value in os.environ.items() if _INHERITED.fullmatch(name)}
    return kept | {"PATH": f"{Path.home() / '.local/bin'}:{os.environ.get('PATH', os.defpath)}"}


def launcher(policy: Policy) -> Path:
    named = str(path_of(policy.hermes)) if "/" in policy.hermes else policy.hermes
    if not (found := shutil.which(named, path=environment()["PATH"])):
        raise NotFound(
            f"{policy.name} has no `{policy.hermes}`. Name its launcher with `delegate remote set "
            "--hermes PATH`, and install again."
        )
    return Path(found)


def version(policy: Policy) -> str:
    if not (found := version_of(launcher(policy))):
        raise NotFound(f"No Hermes was found behind {launcher(policy)}. Name its Python instead.")
    return found


def lacks_auth(outcome: Outcome) -> bool:
    if outcome.ending is Ending.NOT_STARTED:
        return "Traceback" not in outcome.log and bool(_NO_CREDENTIALS.search(outcome.log))
    return outcome.ending is Ending.MODEL_ERROR and outcome.model_status in (401, 403)


def check_skills(policy: Policy, names: list[str]) -> None:
    """Raises for a missing or forbidden skill. Hermes would run without a missing one."""
    skills = path_of(policy.hermes_home) / "skills"
    for name in names:
        found = [*skills.glob(f"{name}/SKILL.md"), *skills.glob(f"*/**/{name}/SKILL.md")]
        if not found:
            raise NotFound(f"The skill '{name}' is not installed in {skills}.")
        if any("autonomous-ai-agents" in path.relative_to(skills).parts for path in found):
            raise Forbidden(f"'{name}' is an agent skill. Those are never allowed.")
