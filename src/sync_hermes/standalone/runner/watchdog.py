"""Runs a command, and kills it and its descendants when the pipe from our parent closes."""

import os
import runpy
import subprocess
import sys
import threading
from pathlib import Path


def main() -> None:
    lifeline, *command = sys.argv[1:]
    descendants = runpy.run_path(str(Path(__file__).with_name("descendants.py")))

    def die_with_the_parent() -> None:
        os.read(int(lifeline), 1)
        descendants["kill_marked"](os.environ[descendants["MARK"]])

    try:
        child = subprocess.Popen(command)
    except OSError as error:
        print(f"{command[0]} could not be started: {error.strerror}.", file=sys.stderr)
        sys.exit(127)
    threading.Thread(target=die_with_the_parent, daemon=True).start()
    code = child.wait()
    sys.exit(code if code >= 0 else 128 - code)


if __name__ == "__main__":
    main()
