"""Maps a request in plain words to a skill and its arguments, without an LLM."""

from sync_hermes.surfaces.orchestrator.routing.router import Router
from sync_hermes.surfaces.orchestrator.routing.routes import (
    DecisionSearch,
    OffTopic,
    Open,
    Reach,
    Route,
    Routed,
    TaskStatus,
    Unsure,
)

__all__ = [
    "DecisionSearch",
    "OffTopic",
    "Open",
    "Reach",
    "Route",
    "Routed",
    "Router",
    "TaskStatus",
    "Unsure",
]
