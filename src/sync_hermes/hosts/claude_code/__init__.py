"""Installing into a Claude Code project."""
