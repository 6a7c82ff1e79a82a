"""Reads each kind of chat history, one chat at a time."""
