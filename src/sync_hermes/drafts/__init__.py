"""Decisions that an agent heard. They count for nothing until their person confirms them."""
