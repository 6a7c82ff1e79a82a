"""Checks each link from the store to the model, and names the fix for one that is broken."""
