"""Renews a lease while its run goes on, and stops the run when the lease is lost."""

import threading
import time
from collections.abc import Callable
from typing import Self

from sync_hermes.core.errors import SyncError
from sync_hermes.hosts.fleet_executor.attempt import Attempt, StopReason
from sync_hermes.hosts.fleet_executor.retries import TRANSIENT

_LOOK_SECONDS = 0.1


class LeaseRenewer:
    """Renews in one thread and watches the expiry in another, so a hung call cannot extend a run.

    Expiry counts from the start of each renewal, so we give up no later than the service does.
    """

    def __init__(
        self, attempt: Attempt, renew: Callable[[], None], granted: float, seconds: int
    ) -> None:
        self.checks_pace = True
        self._attempt, self._renew, self._seconds = attempt, renew, seconds
        self._expires, self._over = granted + seconds, threading.Event()
        self._threads = [
            threading.Thread(target=it, daemon=True) for it in (self._beat, self._watch)
        ]

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        for thread in self._threads:
            thread.join()

    def _beat(self) -> None:
        while not self._over.is_set():
            asked = time.monotonic()
            try:
                self._renew()
                self._expires = asked + self._seconds
            except TRANSIENT:
                pass
            except SyncError as refusal:
                self._attempt.stop(StopReason.LOST, f"It is no longer this agent's. {refusal}")
            self._over.wait(self._seconds / 4)

    def _watch(self) -> None:
        while not self._over.wait(_LOOK_SECONDS):
            if time.monotonic() >= self._expires:
                self._attempt.stop(
                    StopReason.LOST, "The service did not answer until the lease ran out."
                )
            elif self.checks_pace:
                self._attempt.check_pace()
