"""Keeps the service running: under systemd, under launchd, or as a process in the background."""
