"""Keeps a lease alive beside its run, and stops the run once the lease is gone."""

import threading
import time
from collections.abc import Callable
from typing import Self

from sync_hermes.core.errors import SyncError
from sync_hermes.fleet.executor.attempt import Attempt, Why
from sync_hermes.fleet.executor.patience import PASSING

_LOOK_SECONDS = 0.1


class Keeper:
    """The clock has a thread of its own, since a call that hangs must not keep a run going. It
    counts from before each call, so we give up no later than the service does."""

    def __init__(
        self, attempt: Attempt, renew: Callable[[], None], granted: float, seconds: int
    ) -> None:
        self.minds_the_pace = True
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
            except PASSING:
                pass
            except SyncError as refusal:
                self._attempt.stop(Why.LOST, f"It is no longer this agent's. {refusal}")
            self._over.wait(self._seconds / 4)

    def _watch(self) -> None:
        while not self._over.wait(_LOOK_SECONDS):
            if time.monotonic() >= self._expires:
                self._attempt.stop(Why.LOST, "The service did not answer until the lease ran out.")
            elif self.minds_the_pace:
                self._attempt.check_pace()
