"""Merges two handles that belong to one person."""
