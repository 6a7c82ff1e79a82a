"""Contracts as the service keeps them: their ledger tasks, approvals and receipts."""
