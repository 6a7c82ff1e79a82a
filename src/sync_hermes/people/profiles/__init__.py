"""The profile, its context block, and feedback on it."""
