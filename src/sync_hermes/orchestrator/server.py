"""Runs an orchestrator from its home."""

import socket
import threading
from functools import partial

from sync_hermes.core.settings import MonitoringSettings
from sync_hermes.language.embedder import Embedder
from sync_hermes.monitoring import serving
from sync_hermes.orchestrator.a2a.application import create_application
from sync_hermes.orchestrator.desk import Desk
from sync_hermes.orchestrator.home import OrchestratorHome
from sync_hermes.orchestrator.reasoning import Reasoner
from sync_hermes.orchestrator.routing import Router


def serve(
    home: OrchestratorHome,
    embedder: Embedder,
    reasoner: Reasoner,
    listener: socket.socket,
    public_url: str | None,
    monitoring: MonitoringSettings,
) -> None:
    router = Router(embedder)
    threading.Thread(target=router.warm, name="router", daemon=True).start()
    desk = Desk(router, reasoner)
    create = partial(create_application, home.service(), desk, public_url, monitoring=monitoring)
    # A caller who still waits after the grace gets their task elsewhere.
    serving.run(create, monitoring, listener, grace_seconds=10)
