"""Parses files of tasks: a workflow plan, a Beads export or a Hermes kanban board. Read-only."""
