"""Runs an orchestrator from its home."""

import socket
import threading
from contextlib import suppress

import uvicorn

from sync_hermes.language.embedder import Embedder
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
) -> None:
    router = Router(embedder)
    threading.Thread(target=router.warm, name="router", daemon=True).start()
    service = home.service()
    config = uvicorn.Config(
        create_application(service, Desk(router, reasoner), public_url),
        log_level="warning",
        access_log=False,  # The service's audit log has every call.
        server_header=False,
        timeout_graceful_shutdown=10,  # A caller who still waits then gets their task elsewhere.
    )
    with suppress(KeyboardInterrupt):  # uvicorn raises it again after a clean shutdown.
        uvicorn.Server(config).run(sockets=[listener])
