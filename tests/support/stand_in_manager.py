"""Stands in for `systemctl` or `launchctl`, whichever name it is run by.

It notes each call, and starts a unit's own command with the unit's environment and little else.
It proves what we write and say, not how the real managers answer.
"""

import os
import plistlib
import shlex
import subprocess
import sys
from pathlib import Path

HOME = Path.home()


def start(command, environment):
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    own = {"HOME": str(HOME), "PATH": "/usr/bin:/bin"}
    subprocess.Popen(command, env=own | environment, cwd="/", start_new_session=True, **quiet)


def systemctl(_, verb, *rest):
    if verb == "restart":
        lines = (HOME / ".config/systemd/user" / rest[0]).read_text().replace("%%", "%")
        settings = [line.partition("=")[::2] for line in lines.splitlines()]
        named = [shlex.split(value)[0] for name, value in settings if name == "Environment"]
        command = shlex.split(dict(settings)["ExecStart"].replace("$$", "$"))
        start(command, dict(one.split("=", 1) for one in named))


def launchctl(verb, target, *rest):
    if verb == "bootstrap":
        agent = plistlib.loads(Path(rest[0]).read_bytes())
        start(agent["ProgramArguments"], agent["EnvironmentVariables"])
    if verb == "print" and target.count("/") > 1:
        sys.exit("Could not find service")


if __name__ == "__main__":
    program, *words = sys.argv[1:]
    if program != os.environ.get("STAND_IN_FOR"):
        sys.exit("Failed to connect")
    with (HOME / "calls").open("a") as calls:
        print(*words, file=calls)
    {"systemctl": systemctl, "launchctl": launchctl}[program](*words)
