"""Recorded choices: how they are read, checked and kept."""
