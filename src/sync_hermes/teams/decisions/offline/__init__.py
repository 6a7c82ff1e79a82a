"""Finds decisions in a transcript with a small model that ships with the package."""

from sync_hermes.teams.decisions.offline.spotting import spot_decisions

__all__ = ["spot_decisions"]
