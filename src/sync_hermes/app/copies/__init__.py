"""Backups. One is a SQLite file, whichever database it came from, so either can take it back."""
