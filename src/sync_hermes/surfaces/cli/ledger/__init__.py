"""The `task` and `workflow` commands."""
