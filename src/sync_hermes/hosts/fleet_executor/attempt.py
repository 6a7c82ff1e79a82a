"""Tracks one run: its progress, its usage, and why it was stopped."""

import secrets
import threading
import time
from enum import StrEnum
from typing import Any, NamedTuple

from sync_hermes.api.fleet.roster import Harness
from sync_hermes.api.fleet.work import Assignment
from sync_hermes.standalone.runner import Usage


class StopReason(StrEnum):
    LOST = "lost"  # The task is no longer ours.
    SHUTDOWN = "shutdown"
    TOO_SLOW = "too_slow"
    OVER_LIMIT = "over_limit"


class Stop(NamedTuple):
    why: StopReason
    detail: str


class Attempt:
    """Also acts as the Hermes run's gate, which refuses tools only once the run must stop."""

    def __init__(self, assignment: Assignment, harness: Harness, task: str | None) -> None:
        self.harness, self.cancel = harness, threading.Event()
        self.stopped: Stop | None = None
        self.is_lost = False
        self._assignment, self._task, self._id = assignment, task, secrets.token_hex(16)
        self._began = self._progressed = time.monotonic()
        self._usage = Usage("", 0, 0, None)

    def stop(self, why: StopReason, detail: str) -> None:
        self.stopped = self.stopped or Stop(why, detail)
        self.is_lost |= why is StopReason.LOST
        self.cancel.set()

    def progress(self) -> None:
        self._progressed = time.monotonic()

    def check_pace(self) -> None:
        now, most_quiet = time.monotonic(), self._assignment.timing.slow_seconds
        if now - self._began > self.harness.seconds:
            self.stop(
                StopReason.TOO_SLOW, f"It ran for its limit of {self.harness.seconds:,} seconds."
            )
        elif now - self._progressed > most_quiet:
            self.stop(
                StopReason.TOO_SLOW, f"It was alive, with no progress in {most_quiet:,} seconds."
            )

    def used(self, usage: Usage) -> None:
        """Records usage. The roster's price overrides Hermes's estimate, since gateways differ."""
        self.progress()
        if price := self._assignment.prices.get(usage.model):
            usage = usage._replace(usd=price.of(usage.tokens_in, usage.tokens_out))
        self._usage = usage

    def report(self, *, has_ended: bool = False) -> dict[str, Any]:
        return {
            **self._usage._asdict(),
            "model": self._usage.model or None,
            "id": self._id,
            "task": self._task,
            "has_ended": has_ended,
            "quiet_seconds": int(time.monotonic() - self._progressed),
        }

    def offer(self, tools: list[str]) -> list[str]:
        return tools

    def refusal(self, tool: str, arguments: dict[str, Any]) -> str | None:
        """Enforces limits at tool calls, so a final answer that was paid for is not discarded."""
        used, most_usd, most_tokens = self._usage, self.harness.max_usd, self.harness.max_tokens
        if most_usd is not None and used.usd is None and not most_tokens:
            self.stop(
                StopReason.OVER_LIMIT,
                "Its price is unknown, so max_usd cannot be held. See `prices`.",
            )
        elif most_usd is not None and (used.usd or 0) > most_usd:
            self.stop(StopReason.OVER_LIMIT, f"It cost more than its limit of ${most_usd:g}.")
        elif most_tokens and used.tokens_in + used.tokens_out > most_tokens:
            self.stop(
                StopReason.OVER_LIMIT, f"It used more than its limit of {most_tokens:,} tokens."
            )
        return self.stopped and self.stopped.detail

    def confirms(self, command: str) -> bool:
        return False

    def note(self, tool: str, arguments: dict[str, Any], result: str) -> None:
        self.progress()
