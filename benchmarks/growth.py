"""Imports and reads, in a store of 10,000 made-up choices and in one that grows to 1,000,000.

Then single files of up to that size, each into an empty store.

    python -m benchmarks.growth [--choices 1000000]

On SQLite. `wrk` must be on the PATH.
"""

import argparse
import os
import random
import sqlite3
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

from benchmarks.peers import ROUNDS, report
from benchmarks.serving import command, serving
from benchmarks.speed import WRK_SCRIPT, load, timed
from sync_hermes.api.operation import PREFIX

SMALL, A_FILE, EACH = 10_000, 90_000, 100


def import_team(folder: Path, team: str, choices: int) -> None:
    """Without rationales, whose embedding costs the same in any store."""
    dice = random.Random(team)
    rows = (
        f"{team}-{at // EACH},Question {at % EACH}?,Yes|No,{dice.choice(['Yes', 'No'])}\n"
        for at in range(choices)
    )
    (folder / "choices.csv").write_text("person,question,options,choice\n" + "".join(rows))
    took, peak = timed("import", str(folder / "choices.csv"), "--team", team)
    print(f"Import of {choices:,} into {team}: {took:.1f} s, {peak:.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--choices", type=int, default=1_000_000)
    most = parser.parse_args().choices
    more = (most - SMALL) // A_FILE
    os.environ.update(SYNC_URL="", SYNC_DATABASE_URL="", SYNC_RATE_LIMIT="100000000")
    with ExitStack() as stack:
        served = []
        for files in (more, 0):
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            os.environ["SYNC_HOME"] = str(folder)
            for number, size in enumerate([SMALL, *[A_FILE] * files]):
                import_team(folder, f"t{number}", size)
            keys = [command("key", "create", f"t0-{number}") for number in range(8)]
            (script := folder / "requests.lua").write_text(WRK_SCRIPT % str(keys)[1:-1])
            with closing(sqlite3.connect(folder / "sync.db")) as store, store:
                store.execute("DELETE FROM tasks")  # The replays, which would run beside the reads.
            print(f"The store has {(folder / 'sync.db').stat().st_size / 1e6:,.0f} MB")
            served.append((f"{stack.enter_context(serving())}{PREFIX}/profile", script))
        pairs = [[load(*one, 3)[0] for one in reversed(served)] for _ in range(ROUNDS + 1)]
    report("Reads a second, in the small store against the large", pairs[1:])
    for size in (most // 10, most):
        with tempfile.TemporaryDirectory() as empty:
            os.environ["SYNC_HOME"] = empty
            import_team(Path(empty), "alone", size)


if __name__ == "__main__":
    main()
