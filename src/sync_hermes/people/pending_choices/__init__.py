"""Pending choices: recorded by an admin for someone, and counted once that person accepts them."""
