"""Delegation's contracts, receipts and policies, as the client and the remote worker read them."""
