"""A person's past decisions, found by meaning and by words. No LLM takes part."""
