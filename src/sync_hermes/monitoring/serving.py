"""Runs a web application in one process or several, until it is told to stop."""

import logging
import multiprocessing
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import partial
from multiprocessing.process import BaseProcess
from types import FrameType
from typing import Any

import uvicorn
from uvicorn.supervisors import Multiprocess

from sync_hermes.core.settings import MonitoringSettings
from sync_hermes.monitoring.logs import log_as_json
from sync_hermes.monitoring.metrics import shared_by_workers
from sync_hermes.monitoring.monitored import Monitored
from sync_hermes.monitoring.readiness import Readiness

_log = logging.getLogger("sync_hermes")


def run(
    create: Callable[[], Monitored],
    settings: MonitoringSettings,
    listener: socket.socket,
    *,
    grace_seconds: int,
    workers: int = 1,
) -> None:
    """Returns after SIGTERM or Ctrl-C, once calls in flight have ended or had their grace."""
    log_as_json(settings.log_level)
    config = uvicorn.Config(
        partial(_as_worker, create, settings) if workers > 1 else partial(_heeding_stops, create),
        factory=True,
        workers=workers,
        log_config=None,
        access_log=False,  # It prints the query, which may hold a person's words.
        server_header=False,
        timeout_lame_duck=settings.drain_seconds,
        timeout_graceful_shutdown=grace_seconds,
        timeout_worker_healthcheck=30,  # At 5, a busy machine kills each worker as it starts.
    )
    if workers > 1:
        with shared_by_workers() if settings.metrics_key else nullcontext():
            _Supervisor(config, sockets=[listener]).run()
        return
    server = uvicorn.Server(config)
    # After a clean shutdown uvicorn raises the signal again, which must not then be our death.
    signal.signal(signal.SIGTERM, lambda *_: setattr(server, "should_exit", True))
    with suppress(KeyboardInterrupt):
        server.run(sockets=[listener])


class _Supervisor(Multiprocess):
    def keep_subprocess_alive(self) -> None:
        before = list(self.processes)
        super().keep_subprocess_alive()
        for worker in before:
            if worker not in self.processes:
                _log.error("Worker %s ended (%s), and is replaced.", worker.pid, worker.exitcode)


def _as_worker(create: Callable[[], Monitored], settings: MonitoringSettings) -> Monitored:
    log_as_json(settings.log_level)
    supervisor = multiprocessing.parent_process()
    threading.Thread(target=_stop_after, args=[supervisor], daemon=True).start()
    try:
        return _heeding_stops(create)
    except Exception:
        _log.exception("A worker could not start.")
        sys.exit(1)  # The supervisor tries another, and the store may be back by then.


def _stop_after(supervisor: BaseProcess) -> None:
    """Orphans would keep the port from the service that is started in their place."""
    supervisor.join()
    os.kill(os.getpid(), signal.SIGTERM)


def _heeding_stops(create: Callable[[], Monitored]) -> Monitored:
    """uvicorn has put its handlers in place by now, and tells an application of no stop."""
    application = create()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, partial(_stop, application.readiness, signal.getsignal(number)))
    return application


def _stop(readiness: Readiness, then: Any, number: int, frame: FrameType | None) -> None:
    readiness.is_stopping = True
    then(number, frame)
