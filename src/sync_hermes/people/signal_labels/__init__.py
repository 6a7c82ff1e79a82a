"""Labels: the signals that an LLM found in a person's reasons, for that person to confirm."""
