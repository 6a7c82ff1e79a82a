"""Delegation contracts on the service's side: their ledger tasks, approvals and receipts."""
