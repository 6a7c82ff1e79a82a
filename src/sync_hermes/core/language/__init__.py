"""Sentence embeddings, and the LLM where one is configured."""
