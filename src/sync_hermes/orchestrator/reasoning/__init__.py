"""Open and compound questions, answered by the orchestrator's own Hermes in a bounded run."""

from sync_hermes.orchestrator.reasoning.reasoner import Reasoned, Reasoner

__all__ = ["Reasoned", "Reasoner"]
