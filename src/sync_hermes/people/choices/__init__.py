"""Recorded choices: how they are read, validated and stored."""
