"""Finds a person's decisions in their chat history. All of it runs on the person's machine."""
