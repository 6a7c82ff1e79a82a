"""Meetings recorded by Fathom: its API, its links and its signed webhooks."""
