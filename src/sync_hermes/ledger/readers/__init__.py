"""Files that hold tasks: a plan, a Beads export, a Hermes kanban board. None is written to."""
