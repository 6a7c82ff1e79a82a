"""Suggests updates to a person's skill, from their profile and their feedback on advice."""
