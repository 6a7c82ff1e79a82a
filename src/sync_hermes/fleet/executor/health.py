"""Whether an agent could do a task now."""

import os
import shutil

from sync_hermes.api.fleet.roster import Harness
from sync_hermes.core.errors import NotFound
from sync_hermes.fleet.executor.harnesses import secrets_for
from sync_hermes.fleet.executor.runtime import Runtime

ONE_SMALL_CALL = Harness(max_turns=1, seconds=120)


def check_means(runtime: Runtime) -> None:
    """Before any task, which would else lose an attempt to it."""
    skills = runtime.home.folder / "skills"
    for name, harness in runtime.assignment.harnesses.items():
        if harness.secrets:
            secrets_for(runtime, harness, "A health check")
        program = os.path.expanduser(harness.command[0]) if harness.command else ""  # noqa: PTH111
        is_in_its_folder = "/" in program and not program.startswith("/")
        if program and not is_in_its_folder and not shutil.which(program):
            raise NotFound(f"The harness {name} runs {program}, which this machine lacks.")
        for skill in harness.skills:
            if not any(skills.glob(f"**/{skill}/SKILL.md")):
                raise NotFound(f"The harness {name} needs the skill {skill}. Put it in a manifest.")
