"""Tenants, people, teams and keys, and who may do what."""
