"""Locks and versions for a folder of skills. The plugin and `skill sync` both use this."""
