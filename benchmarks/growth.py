"""Imports and reads, in a store of 10,000 made-up choices and in one that grows to 1,000,000.

Then single files of up to that size, each into an empty store.

    python -m benchmarks.growth [--choices 1000000] [--database-url postgresql://...]

`wrk` must be on the PATH. In a database given, each store is a schema that is dropped afterwards.
"""

import argparse
import os
import random
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import psycopg

from benchmarks.peers import ROUNDS, report
from benchmarks.serving import command, serving
from benchmarks.speed import WRK_SCRIPT, load, timed
from sync_hermes.api.operation import PREFIX
from sync_hermes.core.database import SQLITE_FILE, Database
from sync_hermes.core.settings import Settings
from sync_hermes.core.sql import is_sqlite

SMALL, A_FILE, EACH = 10_000, 90_000, 100

SCHEMA_BYTES = """
    SELECT sum(pg_total_relation_size(oid)) FROM pg_class
    WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace
"""


@contextmanager
def empty_store(url: str) -> Iterator[Path]:
    """Points the environment at a new, empty store, and yields its home."""
    with ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory())
        if url:
            admin = stack.enter_context(psycopg.connect(url, autocommit=True))
            schema = f"growth_{secrets.token_hex(4)}"
            admin.execute(f"CREATE SCHEMA {schema}")
            stack.callback(admin.execute, f"DROP SCHEMA {schema} CASCADE")
            url += f"{'&' if '?' in url else '?'}options=-csearch_path%3D{schema}"
        os.environ.update(SYNC_HOME=home, SYNC_DATABASE_URL=url)
        yield Path(home)


def drop_jobs_and_print_size(home: Path) -> None:
    with closing(Database(Settings.from_environment())) as database, database.connect() as db:
        db.exec_driver_sql("DELETE FROM tasks")  # The replays, which would run beside the reads.
        db.commit()
        if is_sqlite(db):
            size = (home / SQLITE_FILE).stat().st_size
        else:
            size = int(db.exec_driver_sql(SCHEMA_BYTES).scalar_one())
    print(f"The store has {size / 1e6:,.0f} MB")


def import_team(folder: Path, team: str, choices: int) -> None:
    """Imports made-up choices.

    They have no rationales, as embedding costs the same in any store.
    """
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
    parser.add_argument("--database-url", default="")
    options = parser.parse_args()
    most = options.choices
    more = (most - SMALL) // A_FILE
    os.environ.update(SYNC_URL="", SYNC_RATE_LIMIT="100000000")
    with ExitStack() as stack:
        served = []
        for files in (more, 0):
            folder = stack.enter_context(empty_store(options.database_url))
            for number, size in enumerate([SMALL, *[A_FILE] * files]):
                import_team(folder, f"t{number}", size)
            keys = [command("key", "create", f"t0-{number}") for number in range(8)]
            (script := folder / "requests.lua").write_text(WRK_SCRIPT % str(keys)[1:-1])
            drop_jobs_and_print_size(folder)
            served.append((f"{stack.enter_context(serving())}{PREFIX}/profile", script))
        pairs = [[load(*one, 3)[0] for one in reversed(served)] for _ in range(ROUNDS + 1)]
    report("Reads a second, in the small store against the large", pairs[1:])
    for size in (most // 10, most):
        with empty_store(options.database_url) as empty:
            import_team(empty, "alone", size)


if __name__ == "__main__":
    main()
