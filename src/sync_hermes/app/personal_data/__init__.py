"""A person's export, and their erasure."""
