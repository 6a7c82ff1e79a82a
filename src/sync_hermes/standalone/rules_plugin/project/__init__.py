"""Discovers a working folder's conventions, commands and context, without running anything."""
