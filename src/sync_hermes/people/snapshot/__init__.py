"""Imports the proposals and votes of a DAO from Snapshot."""
