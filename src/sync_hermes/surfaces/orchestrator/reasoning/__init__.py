"""Open and compound questions, answered by the orchestrator's own Hermes in a bounded run."""

from sync_hermes.surfaces.orchestrator.reasoning.reasoner import Reasoned, Reasoner

__all__ = ["Reasoned", "Reasoner"]
