"""Push notifications. The service sends them: without a caller, the orchestrator has no access."""
