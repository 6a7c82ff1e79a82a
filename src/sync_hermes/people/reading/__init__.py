"""Readings: text-analysis tasks for any model that the person has, with validated answers."""
