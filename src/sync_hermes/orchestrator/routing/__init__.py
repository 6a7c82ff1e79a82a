"""A request in plain words, as a skill and its arguments. No LLM is asked."""

from sync_hermes.orchestrator.routing.router import Router
from sync_hermes.orchestrator.routing.routes import (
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
