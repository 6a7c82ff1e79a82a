"""Runs an orchestrator from its home."""

import socket
import threading
from functools import partial

from sync_hermes.core.language.embedder import Embedder
from sync_hermes.core.settings import MonitoringSettings
from sync_hermes.surfaces.monitoring import process
from sync_hermes.surfaces.orchestrator.a2a.application import create_application
from sync_hermes.surfaces.orchestrator.home import OrchestratorHome
from sync_hermes.surfaces.orchestrator.reasoning import Reasoner
from sync_hermes.surfaces.orchestrator.responder import SkillResponder
from sync_hermes.surfaces.orchestrator.routing import Router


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
    responder = SkillResponder(router, reasoner)
    create = partial(
        create_application, home.service(), responder, public_url, monitoring=monitoring
    )
    # A caller who is still waiting after the grace period can get their task from another replica.
    process.run(create, monitoring, listener, grace_seconds=10)
