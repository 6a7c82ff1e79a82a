"""Stores A2A tasks for the orchestrator, which has no storage. Each is also a ledger task."""
