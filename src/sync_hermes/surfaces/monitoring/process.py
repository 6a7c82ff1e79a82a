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

from sync_hermes.core.process import reuse_freed_memory
from sync_hermes.core.settings import MonitoringSettings
from sync_hermes.surfaces.monitoring.logs import log_as_json
from sync_hermes.surfaces.monitoring.metrics import shared_by_workers
from sync_hermes.surfaces.monitoring.middleware import Monitored
from sync_hermes.surfaces.monitoring.readiness import Readiness

_log = logging.getLogger("sync_hermes")


def run(
    create: Callable[[], Monitored],
    settings: MonitoringSettings,
    listener: socket.socket,
    *,
    grace_seconds: int,
    workers: int = 1,
) -> None:
    """Serves until SIGTERM or Ctrl-C, then gives calls in flight `grace_seconds` to finish."""
    log_as_json(settings.log_level)
    config = uvicorn.Config(
        partial(_as_worker, create, settings)
        if workers > 1
        else partial(_with_stop_handlers, create),
        factory=True,
        workers=workers,
        log_config=None,
        access_log=False,  # It would print the query, which may hold a person's words.
        server_header=False,
        timeout_lame_duck=settings.drain_seconds,
        timeout_graceful_shutdown=grace_seconds,
        timeout_worker_healthcheck=30,  # At 5 s, a busy machine kills workers as they start.
    )
    if workers > 1:
        with shared_by_workers() if settings.metrics_key else nullcontext():
            _Supervisor(config, sockets=[listener]).run()
        return
    server = uvicorn.Server(config)
    # After a clean shutdown uvicorn raises the signal again, which must not kill the process.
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
        return _with_stop_handlers(create)
    except Exception:
        _log.exception("A worker could not start.")
        sys.exit(1)  # The supervisor tries another, and the store may be back by then.


def _stop_after(supervisor: BaseProcess) -> None:
    """Stops this worker when the supervisor dies, so that it frees the port for a new service."""
    supervisor.join()
    os.kill(os.getpid(), signal.SIGTERM)


def _with_stop_handlers(create: Callable[[], Monitored]) -> Monitored:
    """Creates the application, and marks it as not ready when a stop signal arrives. uvicorn does
    not tell an application of the signal, so this wraps the handlers that uvicorn has installed.
    """
    reuse_freed_memory()
    application = create()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, partial(_stop, application.readiness, signal.getsignal(number)))
    return application


def _stop(readiness: Readiness, then: Any, number: int, frame: FrameType | None) -> None:
    readiness.is_stopping = True
    then(number, frame)
