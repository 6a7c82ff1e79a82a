"""Logs, metrics, readiness and clean shutdown, shared by the service and the orchestrator."""
