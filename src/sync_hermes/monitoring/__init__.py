"""What the service and the orchestrator owe their operator: a log, metrics, a clean stop."""
