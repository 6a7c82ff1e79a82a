"""Assembles the service, and holds what spans features: migrations, backups, merges and erasure."""
