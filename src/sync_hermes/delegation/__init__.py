"""Bounded work for a remote Hermes, under a contract that a person approved."""
