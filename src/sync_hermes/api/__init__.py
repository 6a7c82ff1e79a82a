"""The registry of operations, with their models and rules, and a client. No storage."""
