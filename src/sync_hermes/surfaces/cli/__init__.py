"""The `sync-hermes` command."""
