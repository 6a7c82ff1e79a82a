"""Wiring: opens the store, migrates it and puts the handlers behind the door."""
