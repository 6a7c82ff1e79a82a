"""What the plugin adds to a tool call in the real Hermes, with 100 skills tracked.

    python -m benchmarks.skill_locks [--hermes-venv .venv-hermes]

Each skill has five files, and ten are locked. The calls go through Hermes's own dispatcher, and
the time inside the plugin's hooks is set against the rest of the call.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

from benchmarks.serving import command, serving

SKILLS, LOCKED = 100, 10
FILES = ("references/a.md", "references/b.md", "scripts/run.py", "templates/letter.txt")

# It runs in Hermes's own Python.
TIMING = """
import statistics, sys, time
from hermes_cli.plugins import discover_plugins, get_plugin_manager
from model_tools import handle_function_call

discover_plugins()
hooks, spent = get_plugin_manager()._hooks, []
assert hooks.get("post_tool_call"), "the plugin did not load"

def timed(hook):
    def run(**arguments):
        started = time.perf_counter()
        try:
            return hook(**arguments)
        finally:
            spent.append(time.perf_counter() - started)
    return run

for callbacks in hooks.values():
    callbacks[:] = map(timed, callbacks)
work, unlocked = sys.argv[1:]
calls = {
    "A read": lambda n: ("read_file", {"path": f"{work}/{n % 5}.txt"}),
    "A write, which the gate looks at": lambda n: (
        "write_file", {"path": f"{work}/{n % 5}.txt", "content": str(n)}
    ),
    "A write to a skill, sent as a version": lambda n: (
        "write_file", {"path": unlocked, "content": str(n)}
    ),
}
for title, call in calls.items():
    taken = []
    for n in range(200):
        spent.clear()
        started = time.perf_counter()
        handle_function_call(*call(n), task_id="benchmark")
        taken.append((time.perf_counter() - started - sum(spent), sum(spent)))
    own, added = (statistics.median(seconds) * 1e3 for seconds in zip(*taken))
    print(f"{title}: Hermes takes {own:.1f} ms, and the plugin adds {added:.1f} ms.")
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hermes-venv", type=Path, default=Path(".venv-hermes"))
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        home, work = Path(scratch, "hermes"), Path(scratch, "work")
        os.environ.update(SYNC_HOME=f"{scratch}/store", SYNC_URL="", SYNC_DATABASE_URL="")
        folders = [home / f"skills/kind-{n % 12}/skill-{n}" for n in range(SKILLS)]
        for folder in folders:
            for name in ("SKILL.md", *FILES):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_text(f"---\nname: {folder.name}\n---\n" + "A line.\n" * 500)
        work.mkdir()
        for number in range(5):
            (work / f"{number}.txt").write_text("A line.\n")
        command("team", "add-member", "crew", "me")
        with serving() as url:
            key = command("key", "create", "me")
            command("hermes", "install", "--home", home, "--url", url, SYNC_API_KEY=key)
            for folder in folders[:LOCKED]:
                command("skill", "lock", folder.name, "--person", "me")
            python = options.hermes_venv.absolute() / "bin/python"
            env = {"PATH": os.defpath, "HOME": scratch, "HERMES_HOME": str(home)}
            subprocess.run(
                [python, "-c", TIMING, work, folders[-1] / FILES[0]], env=env, check=True
            )


if __name__ == "__main__":
    main()
