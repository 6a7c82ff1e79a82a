"""A fleet agent's main loop: check in, apply the roster, do a task, and repeat."""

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
from sync_hermes.hosts.fleet_executor import briefing, harnesses, results
from sync_hermes.hosts.fleet_executor.attempt import Attempt, StopReason
from sync_hermes.hosts.fleet_executor.harnesses import RunResult
from sync_hermes.hosts.fleet_executor.home import AgentHome
from sync_hermes.hosts.fleet_executor.lease import LeaseRenewer
from sync_hermes.hosts.fleet_executor.retries import (
    TRANSIENT,
    ServerErrorsAsUnavailable,
    with_retries,
)
from sync_hermes.hosts.fleet_executor.runtime import Runtime

_RECHECK_SECONDS = 60
_log = logging.getLogger("sync_hermes")


class Executor:
    def __init__(self, transport: Transport, team: str) -> None:
        self._client, self._team = Client(ServerErrorsAsUnavailable(transport)), team
        self._runtime = Runtime.fetch(self._client, team)
        self._applied: dict[str, Any] = {}  # The applied configuration, sent at check-in.
        self._fault: str | None = None
        self._check_at: float | None = 0  # When to check health next. None while healthy.
        self._attempt: Attempt | None = None
        self._unreported: Attempt | None = None
        self._notice: str | None = None
        self._draining = threading.Event()

    def drain(self) -> None:
        """Stops taking work. A second call also stops the current task and gives it back."""
        if self._draining.is_set() and self._attempt:
            self._attempt.stop(StopReason.SHUTDOWN, "Its agent was shut down.")
        self._draining.set()

    def work(self, *, until_idle: bool = False) -> str | None:
        """Works until drained or idle. Returns the agent's health fault at the end, if any."""
        home: AgentHome | None = None
        final_health = Condition.STOPPED
        with ExitStack() as home_lock:
            try:
                while not self._draining.is_set():
                    if home != self._runtime.home:
                        home_lock.close()
                        (home := self._runtime.home).take(self._runtime.assignment)
                        home_lock.enter_context(home.occupied())
                    if not self._step(until_idle):
                        break
            except Exception as error:  # A crash must not be reported as a clean stop.
                if not isinstance(error, TRANSIENT):
                    final_health = Condition.UNHEALTHY
                    self._fault = f"It exited. {_cause_of(error)}"
                raise
            finally:
                if self._applied:
                    with suppress(SyncError):
                        self._check_in(health=final_health)
        return self._fault

    def _step(self, until_idle: bool) -> bool:
        """Checks in and does at most one task. Returns whether to continue."""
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
        except TRANSIENT as error:
            if until_idle:
                raise
            _log.warning("%s", error)
            pause = max(pause, getattr(error, "retry_after", 1))
        self._draining.wait(pause)
        return True

    def _get_ready(self) -> None:
        """Applies the runtime and checks its health, before any check-in reports it."""
        runtime = self._runtime = replace(self._runtime)  # Drops the cached Hermes launcher.
        version = None
        try:
            runtime.reconcile()
            harnesses.check_requirements(runtime)
            version = runtime.hermes[1] if runtime.runs_hermes else None
            self._fault = version and self._try_the_model()
        except TRANSIENT:
            raise
        except Exception as error:  # Any error that a manifest causes must be reported.
            self._fault = _cause_of(error)
        self._check_at = time.monotonic() + _RECHECK_SECONDS if self._fault else None
        self._applied = {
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
            if self._applied:
                self._check_in()

        assignment = self._runtime.assignment
        attempt = self._attempt = Attempt(assignment, harnesses.HEALTH_CHECK, None)
        try:
            with LeaseRenewer(
                attempt, say_alive, time.monotonic(), assignment.timing.silent_seconds
            ) as renewer:
                renewer.checks_pace = False  # The health check has its own time limit.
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
            with LeaseRenewer(attempt, renew, granted, assignment.timing.lease_seconds) as renewer:
                ended, messages = self._run(attempt, task)
                renewer.checks_pace = False
                _log.info(
                    "%s: %s", task.id, self._file(task, orders.lease, attempt, ended, messages)
                )
        finally:
            self._attempt, self._unreported = None, attempt
        if ended.is_our_fault:
            self._check_at = 0

    def _run(self, attempt: Attempt, task: Task) -> tuple[RunResult, list[int]]:
        def run() -> tuple[RunResult, list[int]]:
            self._runtime.reconcile()  # The last run may have changed its own home.
            self._applied["locked_skills"] = self._runtime.locked_skills
            brief = briefing.gather(self._client, task, to_review=attempt.harness.reviews)
            ended = harnesses.carry_out(self._runtime, attempt, brief)
            return ended, [message["id"] for message in brief["messages"]]

        try:
            # Service calls all come before the harness starts, so a retry runs nothing twice.
            return with_retries(run, attempt.cancel.is_set)
        except Exception as error:
            return RunResult("", _cause_of(error), is_our_fault=True), []

    def _file(
        self, task: Task, lease: str | None, attempt: Attempt, ended: RunResult, messages: list[int]
    ) -> str:
        if attempt.stopped and attempt.is_lost:
            return f"stopped. {attempt.stopped.detail}"
        try:
            if lease:
                return results.file_work(self._client, task, lease, attempt, ended, messages)
            return results.file_review(self._client, task, attempt, ended)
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
        orders = self._client.call(CHECK_IN, team=self._team, **self._applied | report | said)
        if last:
            self._unreported = None
        if orders.notice not in (None, self._notice):
            self._notice = orders.notice
            _log.warning("%s", orders.notice)
        return orders


def _cause_of(error: Exception) -> str:
    kind = "" if isinstance(error, SyncError | OSError) else f"{type(error).__name__}: "
    return shorten(f"{kind}{error}", 1_000)
