"""The proposals and votes of a DAO, taken from Snapshot."""
