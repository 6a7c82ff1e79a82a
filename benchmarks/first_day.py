"""From a fresh clone to an imported profile in the agent: how long each step takes.

    python -m benchmarks.first_day [FILE --person HANDLE]

It clones the last commit. The wheels and the embedding model are fetched first, untimed, and the
install may use nothing else. Hermes is the real one of the tests, installed already, with a
scripted model. CPU time is that of all a step's processes, the service's included.
"""

import argparse
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sync_hermes.core.language.model_files import find_model
from tests.needs import ROOT
from tests.support.hermes import Hermes
from tests.support.ports import free_port
from tests.support.scripted_model import scripted_model, text_of

AIM_SECONDS = 120


class Stopwatch:
    def __init__(self) -> None:
        self.wall = self.cpu = 0.0
        self.service: int | None = None

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        began, used = time.perf_counter(), self._cpu_so_far()
        yield
        wall, cpu = time.perf_counter() - began, self._cpu_so_far() - used
        self.wall, self.cpu = self.wall + wall, self.cpu + cpu
        print(f"| {name} | {wall:.1f} | {cpu:.1f} |", flush=True)

    def _cpu_so_far(self) -> float:
        ended = resource.getrusage(resource.RUSAGE_CHILDREN)
        ticks = 0
        if self.service:  # It is detached, and so no child of ours. This needs Linux.
            fields = Path(f"/proc/{self.service}/stat").read_text().rpartition(")")[2].split()
            ticks = int(fields[11]) + int(fields[12])
        return ended.ru_utime + ended.ru_stime + ticks / os.sysconf("SC_CLK_TCK")


def run(*words: object, folder: Path, env: dict[str, str] | None = None) -> str:
    done = subprocess.run(
        list(map(str, words)), cwd=folder, env=env, input="", capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    return done.stdout


def download(home: Path) -> dict[str, str]:
    """Downloads the wheels and the model. Returns the environment for an offline install."""
    from huggingface_hub.constants import HF_HUB_CACHE

    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    needed = [
        *project["project"]["dependencies"],
        *project["build-system"]["requires"],
        "editables",
        *re.findall(r"uv==[\d.]+", (ROOT / "Makefile").read_text()),
    ]
    fetch = [sys.executable, "-m", "pip", "wheel", "--constraint", "constraints.txt"]
    run(*fetch, "--wheel-dir", home / "wheels", *needed, folder=ROOT)
    find_model(None)
    return {
        "HOME": str(home),
        "PATH": f"{Path(sys.base_prefix, 'bin')}{os.pathsep}{os.defpath}",
        "LANG": "C.UTF-8",
        "HF_HUB_CACHE": HF_HUB_CACHE,
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": str(home / "wheels"),
        "UV_OFFLINE": "1",
        "UV_FIND_LINKS": str(home / "wheels"),
    }


def measure(home: Path, file: Path, person: str) -> None:
    env, watch, port = download(home), Stopwatch(), free_port()
    clone = home / "sync-hermes"
    command = clone / ".venv/bin/sync-hermes"
    print(f"Load before: {os.getloadavg()[0]:.1f}, on {os.cpu_count()} cores\n")
    print("| Step | Seconds | CPU seconds |\n|---|---|---|")
    with watch.step("`git clone`"):
        run("git", "clone", "--no-local", ROOT, clone, folder=home, env=env)
    with watch.step("`make install`"):
        run("make", "install", folder=clone, env=env)
    with scripted_model() as model:
        hermes = Hermes(home / ".hermes", model)
        hermes.allow(f"http://127.0.0.1:{port}")
        flags = ("--person", person, "--import", file, "--port", port, "--json")
        try:
            with watch.step("`setup`, with the import"):
                done = json.loads(run(command, "setup", *flags, folder=clone, env=env))
                watch.service = int((home / ".local/share/sync-hermes/service.pid").read_text())
            with watch.step("A turn in Hermes"):
                _, [request] = hermes.say("Should I ship on Friday?")
        finally:
            run(command, "service", "remove", folder=clone, env=env)
    if done["context_block"] not in text_of(request, "system"):
        sys.exit("The block did not reach the model.")
    print(f"| In all | {watch.wall:.1f} | {watch.cpu:.1f} |\n")
    print(
        f"{done['imported']['choices']:,} choices imported, and {person}'s block reached the "
        f"model. The aim of {AIM_SECONDS} s is {'met' if watch.wall < AIM_SECONDS else 'missed'}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    made_up = ROOT / "src/sync_hermes/app/made_up_team.csv"
    parser.add_argument("file", nargs="?", type=Path, default=made_up)
    parser.add_argument("--person", default="mara", help="Someone in the file.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        measure(Path(home), given.file.absolute(), given.person)


if __name__ == "__main__":
    main()
