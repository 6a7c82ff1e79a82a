"""Finds decisions in a transcript (by LLM, agent or offline) and verifies them. No storage."""
