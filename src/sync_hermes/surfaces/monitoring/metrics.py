"""Prometheus metrics. Labels are route patterns, methods and statuses, never a caller's data."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

MEDIA_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"  # prometheus_client reads it on import.
_MEMORY = Path("/dev/shm")
_SECONDS = (0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60)


class Metrics:
    def __init__(self) -> None:
        from prometheus_client import CollectorRegistry, Counter, Histogram

        self._own = CollectorRegistry()
        requests = Counter(
            "sync_http_requests",
            "Requests answered.",
            ("method", "route", "status"),
            registry=self._own,
        )
        seconds = Histogram(
            "sync_http_request_seconds",
            "From a request's headers to the end of its reply.",
            ("method", "route"),
            registry=self._own,
            buckets=_SECONDS,
        )

        @cache  # Finding a series by its labels costs more than counting in it.
        def series(
            method: str, route: str, status: int
        ) -> tuple[Callable[[], None], Callable[[float], None]]:
            return requests.labels(method, route, status).inc, seconds.labels(method, route).observe

        self._series = series

    def count(self, method: str, route: str, status: int, seconds: float) -> None:
        add_one, observe = self._series(method, route, status)
        add_one()
        observe(seconds)

    def text(self, is_ready: bool) -> bytes:
        """Returns the metrics page, summed over all workers, including those that have died."""
        from prometheus_client import CollectorRegistry, generate_latest
        from prometheus_client.multiprocess import MultiProcessCollector

        counted = self._own
        if _SHARED_FOLDER in os.environ:
            MultiProcessCollector(counted := CollectorRegistry())  # type: ignore[no-untyped-call]
        ready = "# HELP sync_ready As /readyz says.\n# TYPE sync_ready gauge\nsync_ready %d\n"
        return generate_latest(counted) + (ready % is_ready).encode()


@contextmanager
def shared_by_workers() -> Iterator[None]:
    """Makes workers started inside the block write their metrics to files that all of them read."""
    # The files are memory-mapped, so a full disk would kill the process. Prefer shared memory.
    where = _MEMORY if os.access(_MEMORY, os.W_OK) else None
    with TemporaryDirectory(prefix="sync-metrics-", dir=where) as folder:
        os.environ[_SHARED_FOLDER] = folder
        try:
            yield
        finally:
            del os.environ[_SHARED_FOLDER]
