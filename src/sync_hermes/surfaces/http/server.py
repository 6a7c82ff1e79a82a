"""Runs the web application, in one process or several."""

import socket
from functools import partial

from sync_hermes.app.service import Service
from sync_hermes.core.process import tune_process
from sync_hermes.core.settings import Settings
from sync_hermes.surfaces.http.addresses import Addresses
from sync_hermes.surfaces.http.application import create_application
from sync_hermes.surfaces.monitoring import process
from sync_hermes.surfaces.monitoring.middleware import Monitored


def serve(settings: Settings, addresses: Addresses, listener: socket.socket, workers: int) -> None:
    create = partial(_application, settings, addresses)
    process.run(create, settings.monitoring, listener, grace_seconds=30, workers=workers)


def _application(settings: Settings, addresses: Addresses) -> Monitored:
    tune_process()  # A worker is a new process.
    return create_application(Service(settings), addresses)
