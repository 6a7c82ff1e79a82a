"""The ledger's operations."""
