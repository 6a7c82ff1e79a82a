"""Signals: what a person gives weight to, read from their reasons and measured over time."""
