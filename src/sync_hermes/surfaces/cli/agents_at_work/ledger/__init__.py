"""The `task`, `workflow` and `worker` commands."""
