"""Runs background jobs. Every replica has a runner, and leases give each job to only one."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import partial
from typing import NamedTuple

from sqlalchemy import Connection

from sync_hermes.core.clock import Clock
from sync_hermes.core.database import Database
from sync_hermes.core.errors import Conflict, Outage, SyncError, Unavailable, notes_of
from sync_hermes.work.ledger import attempts, jobs, store
from sync_hermes.work.ledger.task import Act, Task

# Takes a tenant id and a subject id. Returns a summary, which must hold no personal text.
Job = Callable[[int, int], str]

LEASE_SECONDS = 120

_POLL_SECONDS = 1
_GRACE_SECONDS = 10
_log = logging.getLogger("sync_hermes")


class Lane(NamedTuple):
    """Jobs that share a pool of threads. A slow job does not delay the jobs of other lanes."""

    jobs: Mapping[str, Job]
    lease_seconds: int = LEASE_SECONDS
    queue: Callable[[Connection, datetime], None] | None = None  # Queues the jobs that are due.
    threads: int = 1


class JobRunner:
    def __init__(self, database: Database, clock: Clock, lanes: Sequence[Lane]) -> None:
        self._database = database
        self._clock = clock
        self._lanes = lanes

    def run_due(self) -> list[Task]:
        """Runs jobs until none is ready, and returns their tasks."""
        return [task for lane in self._lanes for task in self._run_lane(lane)]

    @contextmanager
    def in_background(self) -> Iterator[None]:
        lanes = [lane for lane in self._lanes for _ in range(lane.threads)]
        with _every(_POLL_SECONDS, *(partial(self._run_next, lane) for lane in lanes)):
            yield

    def _run_lane(self, lane: Lane) -> list[Task]:
        return list(iter(partial(self._run_next, lane), None))

    def _run_next(self, lane: Lane) -> Task | None:
        with self._database.connect() as db:
            if lane.queue:
                lane.queue(db, self._clock())
            task = jobs.claim_next(db, self._clock(), lane.lease_seconds, list(lane.jobs))
            db.commit()
        if task is None:
            return None
        claimed = task

        def beat() -> None:
            self._under_lease(claimed, lambda task, act: attempts.heartbeat(task, act, None))

        with _every(lane.lease_seconds / 4, beat):
            ending = self._attempt(lane.jobs[claimed.job or ""], claimed)
        return self._under_lease(claimed, ending)

    def _attempt(self, job: Job, claimed: Task) -> Callable[[Task, Act], None]:
        """Runs the job, and returns a function that records the result on its task."""
        try:
            summary = job(claimed.tenant_id, claimed.subject_id or 0)
        except Exception as error:
            # An error's message may quote personal data, so only its code is kept.
            code = error.code if isinstance(error, SyncError) else type(error).__name__
            permanent = isinstance(error, SyncError) and not isinstance(error, Unavailable)
            _log.error("The job %s (%s) failed: %s", claimed.name, claimed.title, code)
            if isinstance(error, Outage):
                return lambda task, act: jobs.retry_through_outage(task, act, code)
            return lambda task, act: attempts.fail(task, act, code, permanent)
        return lambda task, act: jobs.complete(task, act, summary)

    def _under_lease(self, claimed: Task, change: Callable[[Task, Act], None]) -> Task:
        """Applies a change in its own transaction, if the lease is still valid."""
        with self._database.connect() as db:
            [task] = store.lock(db, [claimed.id])
            act = Act(None, self._clock())
            with suppress(Conflict):  # The job was cancelled, or another replica has taken it.
                attempts.check_lease(task, act, claimed.lease or "")
                change(task, act)
                store.save(db, task)
                db.commit()
        return task


@contextmanager
def _every(seconds: float, *works: Callable[[], object]) -> Iterator[None]:
    """Repeats each function in its own thread, without a pause while it returns a result."""
    stopped = threading.Event()

    def repeat(work: Callable[[], object]) -> None:
        while not stopped.wait(seconds):
            try:
                while work() is not None and not stopped.is_set():
                    pass
            except Unavailable as error:  # The database may be back by the next poll.
                _log.error("Background work waits for the store: %s", " ".join(notes_of(error)))
            except Exception:
                _log.exception("Background work failed.")

    # Daemon threads, so a long job does not delay shutdown. Its lease then lapses, and it reruns.
    threads = [threading.Thread(target=repeat, args=[w], name="jobs", daemon=True) for w in works]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopped.set()
        deadline = time.monotonic() + _GRACE_SECONDS
        for thread in threads:
            thread.join(deadline - time.monotonic())
