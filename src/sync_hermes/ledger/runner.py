"""Runs the service's own jobs. Every replica has one, and the ledger gives each job to one."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress

from sync_hermes.core.clock import Clock
from sync_hermes.core.database import Database
from sync_hermes.core.errors import Conflict, SyncError, Unavailable
from sync_hermes.ledger import attempts, jobs, store
from sync_hermes.ledger.task import Act, Task

# From a tenant's id and the subject's to a summary, which must hold no personal text.
Job = Callable[[int, int], str]

LEASE_SECONDS = 120

_POLL_SECONDS = 1
_log = logging.getLogger("sync_hermes")


class JobRunner:
    def __init__(self, database: Database, clock: Clock, known: Mapping[str, Job]) -> None:
        self._database = database
        self._clock = clock
        self._known = known

    def run_due(self) -> list[Task]:
        """Runs jobs until none is ready, and gives them as they ended."""
        return list(iter(self._run_next, None))

    @contextmanager
    def in_background(self) -> Iterator[None]:
        with _every(_POLL_SECONDS, self.run_due):
            yield

    def _run_next(self) -> Task | None:
        with self._database.connect() as db:
            jobs.enqueue_due(db, self._clock())
            task = jobs.claim_next(db, self._clock(), LEASE_SECONDS)
            db.commit()
        if task is None:
            return None
        claimed = task

        def beat() -> None:
            self._under_lease(claimed, lambda task, act: attempts.heartbeat(task, act, None))

        with _every(LEASE_SECONDS / 4, beat):
            ending = self._attempt(claimed)
        return self._under_lease(claimed, ending)

    def _attempt(self, claimed: Task) -> Callable[[Task, Act], None]:
        """Does the job. Gives what is then to be done to its task."""
        try:
            summary = self._known[claimed.job or ""](claimed.tenant_id, claimed.subject_id or 0)
        except Exception as error:
            # A message may quote a person's row, so only its code is kept.
            code = error.code if isinstance(error, SyncError) else type(error).__name__
            permanent = isinstance(error, SyncError) and not isinstance(error, Unavailable)
            _log.error("The job %s (%s) failed: %s", claimed.name, claimed.title, code)
            return lambda task, act: attempts.fail(task, act, code, permanent)
        return lambda task, act: jobs.complete(task, act, summary)

    def _under_lease(self, claimed: Task, change: Callable[[Task, Act], None]) -> Task:
        with self._database.connect() as db:
            [task] = store.lock(db, [claimed.id])
            act = Act(None, self._clock())
            with suppress(Conflict):  # It was cancelled, or another replica has it by now.
                attempts.check_lease(task, act, claimed.lease or "")
                change(task, act)
                store.save(db, task)
                db.commit()
        return task


@contextmanager
def _every(seconds: float, work: Callable[[], object]) -> Iterator[None]:
    stopped = threading.Event()

    def repeat() -> None:
        while not stopped.wait(seconds):
            try:
                work()
            except Exception as error:  # The store may well be back by the next turn.
                _log.error("Background work failed: %s", error)

    # A daemon, so that a long job does not hold up a shutdown. Its lease lapses, and it reruns.
    thread = threading.Thread(target=repeat, name="jobs", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join(timeout=10)
