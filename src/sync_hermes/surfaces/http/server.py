"""Runs the web application, in one process or several."""

import socket
from contextlib import suppress
from functools import partial

import uvicorn
from fastapi import FastAPI
from uvicorn.supervisors import Multiprocess

from sync_hermes.app.service import Service
from sync_hermes.core.process import tune_process
from sync_hermes.core.settings import Settings
from sync_hermes.surfaces.http.addresses import Addresses
from sync_hermes.surfaces.http.application import create_application


def serve(settings: Settings, addresses: Addresses, listener: socket.socket, workers: int) -> None:
    config = uvicorn.Config(
        partial(_application, settings, addresses),
        factory=True,
        workers=workers,
        log_level="warning",
        access_log=False,  # A query may hold the user's words. The audit log has every call.
        server_header=False,
        timeout_graceful_shutdown=30,
    )
    if workers > 1:
        Multiprocess(config, sockets=[listener]).run()
    else:
        with suppress(KeyboardInterrupt):  # uvicorn raises it again after a clean shutdown.
            uvicorn.Server(config).run(sockets=[listener])


def _application(settings: Settings, addresses: Addresses) -> FastAPI:
    tune_process()  # A worker is a new process.
    return create_application(Service(settings), addresses)
