"""One agent's day: check in, follow the roster, do a task, and check in again."""

import logging
import random
import threading
import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Any

from sync_hermes.api.client import Client, Transport
from sync_hermes.api.fleet.work import CHECK_IN, Condition, Orders
from sync_hermes.api.ledger.models import State, Task
from sync_hermes.api.ledger.tasks import GET_TASK
from sync_hermes.api.ledger.work import HEARTBEAT_TASK
from sync_hermes.core.errors import Conflict, SyncError, Unavailable
from sync_hermes.core.text import shorten
from sync_hermes.fleet.executor import briefing, filing, harnesses, health
from sync_hermes.fleet.executor.attempt import Attempt, Why
from sync_hermes.fleet.executor.harnesses import Ended
from sync_hermes.fleet.executor.home import AgentHome
from sync_hermes.fleet.executor.keeping import Keeper
from sync_hermes.fleet.executor.patience import PASSING, Forgiving, patiently
from sync_hermes.fleet.executor.runtime import Runtime

_RECHECK_SECONDS = 60
_log = logging.getLogger("sync_hermes")


class Executor:
    def __init__(self, transport: Transport, team: str) -> None:
        self._client, self._team = Client(Forgiving(transport)), team
        self._runtime = Runtime.fetch(self._client, team)
        self._standing: dict[str, Any] = {}  # What was last applied and tried.
        self._fault: str | None = None
        self._check_at: float | None = 0  # When it is next tried. None while all is well.
        self._attempt: Attempt | None = None
        self._unreported: Attempt | None = None
        self._notice: str | None = None
        self._draining = threading.Event()

    def drain(self) -> None:
        """Takes no more work. Asked again, it gives the task in hand back."""
        if self._draining.is_set() and self._attempt:
            self._attempt.stop(Why.SHUTDOWN, "Its agent was shut down.")
        self._draining.set()

    def work(self, *, until_idle: bool = False) -> str | None:
        """Gives what was wrong with it at the end, if anything."""
        home: AgentHome | None = None
        last_word = Condition.STOPPED
        with ExitStack() as occupation:
            try:
                while not self._draining.is_set():
                    if home != self._runtime.home:
                        occupation.close()
                        (home := self._runtime.home).take(self._runtime.assignment)
                        occupation.enter_context(home.occupied())
                    if not self._step(until_idle):
                        break
            except Exception as error:  # It did not drain, so it must not pass for stopped.
                if not isinstance(error, PASSING):
                    last_word, self._fault = Condition.UNHEALTHY, f"It exited. {_cause_of(error)}"
                raise
            finally:
                if self._standing:
                    with suppress(SyncError):
                        self._check_in(health=last_word)
        return self._fault

    def _step(self, until_idle: bool) -> bool:
        """Says whether to go on."""
        pause = self._runtime.assignment.timing.poll_seconds * random.uniform(0.5, 1.5)
        try:
            if self._check_at is not None and time.monotonic() >= self._check_at:
                self._get_ready()
            asked = time.monotonic()
            orders = self._check_in(wants_work=not self._draining.is_set())
            if orders.revision != self._runtime.assignment.revision:
                self._runtime, self._check_at = Runtime.fetch(self._client, self._team), 0
                return True
            if orders.task:
                self._take_on(orders, orders.task, asked)
                return True
            if until_idle:
                return False
        except PASSING as error:
            if until_idle:
                raise
            _log.warning("%s", error)
            pause = max(pause, getattr(error, "retry_after", 1))
        self._draining.wait(pause)
        return True

    def _get_ready(self) -> None:
        """Nothing is reported of a new runtime until it has been tried."""
        runtime = self._runtime = replace(self._runtime)  # So that Hermes is looked for again.
        version = None
        try:
            runtime.bring_in_line()
            health.check_means(runtime)
            version = runtime.hermes[1] if runtime.runs_hermes else None
            self._fault = version and self._try_the_model()
        except PASSING:
            raise
        except Exception as error:  # Whatever a manifest sets off, it must be reported.
            self._fault = _cause_of(error)
        self._check_at = time.monotonic() + _RECHECK_SECONDS if self._fault else None
        self._standing = {
            "revision": runtime.assignment.revision,
            "manifest": runtime.assignment.manifest,
            "hermes_version": version,
            "model": runtime.model,
            "locked_skills": runtime.locked_skills,
        }
        state = f"unhealthy. {self._fault}" if self._fault else "ready."
        _log.info("%s is %s", runtime.assignment.name, state)

    def _try_the_model(self) -> str | None:
        def say_alive() -> None:
            if self._standing:
                self._check_in()

        assignment = self._runtime.assignment
        attempt = self._attempt = Attempt(assignment, health.ONE_SMALL_CALL, None)
        try:
            with Keeper(
                attempt, say_alive, time.monotonic(), assignment.timing.silent_seconds
            ) as keeper:
                keeper.minds_the_pace = False  # It has a time limit of its own.
                fault = harnesses.try_the_model(self._runtime, attempt)
        finally:
            self._attempt, self._unreported = None, attempt
        if attempt.stopped:
            raise Unavailable(f"The health check was cut short. {attempt.stopped.detail}")
        return fault

    def _take_on(self, orders: Orders, task: Task, granted: float) -> None:
        assignment = self._runtime.assignment
        attempt = Attempt(assignment, assignment.harnesses[orders.harness or ""], task.id)

        def renew() -> None:
            if orders.lease:
                self._client.call(HEARTBEAT_TASK, id=task.id, lease=orders.lease)
            elif (now := self._client.call(GET_TASK, id=task.id)).attempt != task.attempt or (
                now.state is not State.NEEDS_REVIEW
            ):
                raise Conflict("Someone else has reviewed it.")
            self._check_in(run=attempt.report())

        _log.info("%s: %s by %s.", task.id, "begun" if orders.lease else "review", orders.harness)
        self._attempt = attempt
        try:
            with Keeper(attempt, renew, granted, assignment.timing.lease_seconds) as keeper:
                ended, messages = self._run(attempt, task)
                keeper.minds_the_pace = False
                _log.info(
                    "%s: %s", task.id, self._file(task, orders.lease, attempt, ended, messages)
                )
        finally:
            self._attempt, self._unreported = None, attempt
        if ended.is_our_fault:
            self._check_at = 0

    def _run(self, attempt: Attempt, task: Task) -> tuple[Ended, list[int]]:
        def run() -> tuple[Ended, list[int]]:
            self._runtime.bring_in_line()  # The last run may have changed its own home.
            self._standing["locked_skills"] = self._runtime.locked_skills
            brief = briefing.gather(self._client, task, to_review=attempt.harness.reviews)
            ended = harnesses.carry_out(self._runtime, attempt, brief)
            return ended, [message["id"] for message in brief["messages"]]

        try:
            # The service is asked only before the harness starts, so nothing is run twice.
            return patiently(run, attempt.cancel.is_set)
        except Exception as error:
            return Ended("", _cause_of(error), is_our_fault=True), []

    def _file(
        self, task: Task, lease: str | None, attempt: Attempt, ended: Ended, messages: list[int]
    ) -> str:
        if attempt.stopped and attempt.is_lost:
            return f"stopped. {attempt.stopped.detail}"
        try:
            if lease:
                return filing.file_work(self._client, task, lease, attempt, ended, messages)
            return filing.file_review(self._client, task, attempt, ended)
        except SyncError as error:
            return f"not filed. {error}"

    def _check_in(self, **said: Any) -> Orders:
        at_work = Condition.DRAINING if self._draining.is_set() else Condition.HEALTHY
        last = None if "run" in said else self._unreported
        report = {
            "health": Condition.UNHEALTHY if self._fault else at_work,
            "note": self._fault,
            "run": last and last.report(has_ended=True),
        }
        orders = self._client.call(CHECK_IN, team=self._team, **self._standing | report | said)
        if last:
            self._unreported = None
        if orders.notice not in (None, self._notice):
            self._notice = orders.notice
            _log.warning("%s", orders.notice)
        return orders


def _cause_of(error: Exception) -> str:
    kind = "" if isinstance(error, SyncError | OSError) else f"{type(error).__name__}: "
    return shorten(f"{kind}{error}", 1_000)
