"""Finds out about a working folder, by reading only: its conventions, commands and context."""
