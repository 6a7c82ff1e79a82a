"""The ledger against a plain SQL queue, and its claims against the number of finished tasks.

    python -m benchmarks.ledger [--database-url postgresql://...]

Both run in this process, on the same database, and flush every commit. A database given must be
an empty scratch one.
"""

import argparse
import json
import sqlite3
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Protocol

import psycopg

from sync_hermes.access.dispatch.admission import Credentials
from sync_hermes.access.dispatch.dispatcher import Request
from sync_hermes.api.access import ADD_MEMBER, CREATE_KEY
from sync_hermes.api.ledger.tasks import CREATE_TASK, REVIEW_TASK
from sync_hermes.api.ledger.work import CLAIM_TASK, SUBMIT_TASK
from sync_hermes.api.operation import Operation
from sync_hermes.app.service import Service
from sync_hermes.core.database import SQLITE_FILE
from sync_hermes.core.settings import Settings
from sync_hermes.work.ledger.tables import task_events, tasks

EVIDENCE = [{"kind": "log", "uri": "file:///log", "summary": "Done."}]


class Queue(Protocol):
    def create(self) -> None: ...

    def claim_and_finish(self) -> bool: ...


class PlainQueue:
    """The baseline: one table, with one statement and one commit a step, directly on the driver."""

    def __init__(self, settings: Settings) -> None:
        self._db: Any
        if settings.database_url:
            self._db, key = psycopg.connect(settings.database_url), "bigserial PRIMARY KEY"
            self._skipping = "FOR UPDATE SKIP LOCKED"
        else:
            path = settings.home / SQLITE_FILE
            self._db = sqlite3.connect(
                path, 60, isolation_level="IMMEDIATE", check_same_thread=False
            )
            self._db.execute("PRAGMA synchronous = FULL")
            key, self._skipping = "INTEGER PRIMARY KEY", ""
        self._commit(f"CREATE TABLE IF NOT EXISTS plain (id {key}, state text, payload text)")
        self._commit("CREATE INDEX IF NOT EXISTS plain_open ON plain (id) WHERE state = 'open'")
        self._mark = "%s" if settings.database_url else "?"

    def create(self) -> None:
        self._commit("INSERT INTO plain (state, payload) VALUES ('open', 'Do it')")

    def claim_and_finish(self) -> bool:
        first = f"SELECT id FROM plain WHERE state = 'open' ORDER BY id LIMIT 1 {self._skipping}"
        found = self._commit(f"UPDATE plain SET state = 'held' WHERE id = ({first}) RETURNING id")
        if found:
            self._commit(f"UPDATE plain SET state = 'done' WHERE id = {self._mark}", *found[0])
        return bool(found)

    def _commit(self, sql: str, *values: object) -> list[Any]:
        cursor = self._db.execute(sql, values)
        rows = cursor.fetchall() if "RETURNING" in sql else []
        self._db.commit()
        return rows


class Ledger:
    """Through the dispatcher: permissions, validation, history, evidence, audit and JSON."""

    def __init__(self, service: Service, person: str, reviewer: "Ledger | None" = None) -> None:
        operator = service.as_operator()
        operator.call(ADD_MEMBER, team="crew", person=person)
        key = operator.call(CREATE_KEY, person=person, scopes=["ledger"]).key
        [self._caller] = service.dispatcher.admit([Credentials(key, "", "rest", "benchmark")])
        self._dispatcher, self._reviewer = service.dispatcher, reviewer

    def call(self, operation: Operation[Any, Any], **arguments: Any) -> Any:
        return json.loads(self._dispatcher.run(self._caller, Request(operation, arguments)))

    def create(self) -> None:
        self.call(CREATE_TASK, team="crew", title="Do it", requires_review=bool(self._reviewer))

    def claim_and_finish(self) -> bool:
        claim = self.call(CLAIM_TASK)
        return bool(claim["task"]) and self.finish(claim)

    def finish(self, claim: dict[str, Any]) -> bool:
        id_ = claim["task"]["id"]
        task = self.call(SUBMIT_TASK, id=id_, lease=claim["lease"], evidence=EVIDENCE)
        if self._reviewer:
            task = self._reviewer.call(REVIEW_TASK, id=id_, verdict="approved")
        assert task["state"] == "completed"
        return True


def rate(claimers: list[Queue], count: int) -> float:
    """Tasks a second: one creates them all, and then all claim and finish."""
    started = time.perf_counter()
    for _ in range(count):
        claimers[0].create()
    with ThreadPoolExecutor(len(claimers)) as pool:
        done = sum(pool.map(lambda queue: sum(iter(queue.claim_and_finish, False)), claimers))
    assert done == count
    return count / (time.perf_counter() - started)


def compare(label: str, plain: list[Queue], ours: list[Queue], count: int, rounds: int) -> None:
    pairs = [(rate(plain, count), rate(ours, count)) for _ in range(rounds)]
    ratios = [ledger / floor for floor, ledger in pairs]
    floor, ledger = (statistics.median(side) for side in zip(*pairs, strict=True))
    print(
        f"{label}: {ledger:,.0f} tasks/s against {floor:,.0f}. "
        f"Ratio {statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
    )


def fill(service: Service, finished: int) -> None:
    """Copies finished tasks and their history, until there are that many."""
    copied = ", ".join(column.name for column in tasks.c if column.name != "id")
    history = ", ".join(f"e.{column.name}" for column in task_events.c if column.name != "task_id")
    with service.database.connect() as db:
        run: Callable[[str], Any] = db.exec_driver_sql
        while (count := run("SELECT count(*) FROM tasks").scalar_one()) < finished:
            last = run("SELECT max(id) FROM tasks").scalar_one()
            run(f"INSERT INTO tasks ({copied}) SELECT {copied} FROM tasks LIMIT {finished - count}")
            run(
                f"INSERT INTO task_events SELECT t.id, {history} FROM tasks t, task_events e"
                f" WHERE t.id > {last} AND e.task_id = 1"
            )
            db.commit()


def claim_time(worker: Ledger, floor: Queue, count: int = 500) -> tuple[float, float]:
    """Returns the median ms of a claim, and of a plain commit that shows any drift in speed."""
    claims, commits = [], []
    for _ in range(count):
        worker.create()
    for _ in range(count):
        started = time.perf_counter()
        claim = worker.call(CLAIM_TASK)
        claimed = time.perf_counter()
        floor.create()
        claims.append(claimed - started)
        commits.append(time.perf_counter() - claimed)
        worker.finish(claim)
    return 1000 * statistics.median(claims), 1000 * statistics.median(commits)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database-url")
    parser.add_argument("--tasks", type=int, default=600)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--finished", type=int, nargs="*", default=[10_000, 1_000_000])
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(Path(folder), options.database_url, rate_limit=0)
        with Service(settings) as service:
            plain: list[Queue] = [PlainQueue(settings) for _ in range(4)]
            ours = [Ledger(service, f"worker{number}") for number in range(4)]
            reviewer = Ledger(service, "reviewer")
            reviewed = [Ledger(service, f"worker{number}", reviewer) for number in range(4)]
            sizes = (options.tasks, options.rounds)
            compare("1 claimer", plain[:1], [*ours[:1]], *sizes)
            compare("4 claimers", plain, [*ours], *sizes)
            compare("4 claimers, and a review of each task", plain, [*reviewed], *sizes)
            for finished in options.finished:
                fill(service, finished)
                claim, commit = claim_time(ours[0], plain[0])
                print(
                    f"Claim after {finished:,} tasks: {claim:.2f} ms; plain commit {commit:.2f} ms"
                )


if __name__ == "__main__":
    main()
