"""Backups. A backup is always one SQLite file, and can be restored into SQLite or PostgreSQL."""
