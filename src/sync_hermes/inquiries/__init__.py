"""A2A tasks, kept for an orchestrator that has no storage. Each is a task on the ledger."""
